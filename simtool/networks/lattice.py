"""`lattice`: a Lattice LSTM with HowNet senses encodes each text, and ESIM's matcher compares them."""

from torch import Tensor, nn

from simtool.features.lattice import LatticeFeatures
from simtool.networks.esim import Matcher, MatcherNetwork
from simtool.networks.lattice_lstm import LatticeLSTM
from simtool.networks.layers import Recurrent, Table, mask_of


class Lattice(MatcherNetwork):
    def __init__(self, features: LatticeFeatures) -> None:
        super().__init__()
        settings = features.settings
        self.characters = Table(features.vocabulary.size, settings.dim, settings.token_dropout)
        self.senses = Table(features.sense_rows, settings.word_dim) if settings.lattice else None  # (2), (10)
        self.encoder = (
            LatticeLSTM(settings.dim, settings.word_dim, settings.hidden)
            if settings.lattice
            else Recurrent(settings.dim, settings.hidden, both_ways=False)
        )
        self.matcher = Matcher(settings, settings.hidden)
        self.dropout = nn.Dropout(settings.dropout)

    def tables(self) -> dict[str, nn.Embedding]:
        return {"char": self.characters} | ({"word": self.senses} if self.senses else {})

    def encode(
        self, rows: Tensor, order: Tensor, words: Tensor, senses: Tensor, host_steps: Tensor, host_window: Tensor
    ) -> Tensor:
        """From the characters' rows [B, 2, L] to their states [B, 2, L, H]: equation 15."""
        if not self.senses:
            return self.encoder(self.dropout(self.characters.read(rows)), mask_of(rows))
        inward, outward = order.unbind(1)
        x = self.dropout(self.characters.read(rows.flatten(0, 1).index_select(0, inward).T))
        meanings = self.dropout(self.senses(senses[:, 0]))
        states = self.encoder(x, meanings, words, senses[:, 1:], host_steps, host_window.shape[0])
        return states.index_select(0, outward).reshape(*rows.shape, -1)
