"""What every network provides."""

from collections.abc import Sequence

from torch import Tensor, nn


class Network(nn.Module):
    """Built from its features. `forward` takes their arrays by name, and returns one logit for each pair."""

    def start(self) -> None:
        """Load pretrained weights before a first training run, if the architecture has any."""

    def tables(self) -> dict[str, nn.Embedding]:
        """The embedding table of each role that `--vectors` can fill."""
        return {}

    def with_vectors(self, **inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        """For training: the logits, and each side's vectors of length 1 if they are to pick out their matches."""
        return self(**inputs), ()


class VectorNetwork(Network):
    """A network that also gives each text a vector of length 1, which does not depend on the other text."""

    vector_width: int

    def embed(self, text: Tensor) -> Tensor:
        raise NotImplementedError

    def compare(self, a: Tensor, b: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        """The logits, and the vectors of both sides."""
        raise NotImplementedError

    def with_vectors(self, **inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        return self.compare(**inputs)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.compare(a, b)[0]
