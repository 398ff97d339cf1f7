"""What every network provides."""

from torch import Tensor, nn


class Network(nn.Module):
    """Built from its features. `forward` takes their arrays by name, and returns one logit for each pair."""

    def start(self) -> None:
        """Load pretrained weights before a first training run, if the architecture has any."""

    def tables(self) -> dict[str, nn.Embedding]:
        """The embedding table of each role that `--vectors` can fill."""
        return {}


class VectorNetwork(Network):
    """A network that also gives each text a vector of length 1, which does not depend on the other text."""

    vector_width: int

    def embed(self, text: Tensor) -> Tensor:
        raise NotImplementedError

    def compare(self, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, and the vectors of both sides."""
        raise NotImplementedError

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.compare(a, b)[0]
