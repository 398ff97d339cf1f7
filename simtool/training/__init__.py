"""From labelled pairs to a calibrated, exported model."""
