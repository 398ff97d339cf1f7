"""Scoring a stream of rows."""

import os
from functools import partial
from itertools import chain
from typing import BinaryIO

from simtool.formats.output import RowWriter
from simtool.formats.rows import Rows
from simtool.machine import Device
from simtool.scoring.loading import load_scorer


def score(
    rows: Rows,
    out: BinaryIO,
    model: str | None = None,
    *,
    threshold: float | None = None,
    dropped: BinaryIO | None = None,
    device: str = Device.auto,
    threads: int | None = None,
    mixed_precision: bool = False,
) -> None:
    """Write each row with its score. With a threshold, the rows below it go to `dropped`, or nowhere."""
    named = model or os.environ.get("SIMTOOL_MODEL")
    load = partial(load_scorer, device=device, threads=threads, mixed_precision=mixed_precision)
    scorer = load(named) if named else None  # before any wait for input
    batches = iter(rows)
    head = next(batches, None)
    if scorer is None:
        first_pair = (head.texts[0][0], head.texts[1][0]) if head else None
        scorer = load(None, first_pair=first_pair)
    kept = RowWriter(out, rows.layout, scored=True)
    rest = RowWriter(dropped, rows.layout, scored=True) if dropped else None
    for batch in chain([head] if head else [], batches):
        scores, refused = scorer.judge(*batch.texts)
        sound = batch
        if refused:
            indices = rows.survivors(batch, refused)
            sound, scores = batch.take(indices), scores[indices]
        if threshold is None:
            kept.write(sound, scores)
        else:
            for writer, side in ((kept, scores >= threshold), (rest, scores < threshold)):
                if writer:
                    writer.write(sound.take(side.nonzero()[0]), scores[side])
        for index in sorted(refused):
            rows.reject(batch, index, refused[index])
