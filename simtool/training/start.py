"""The weights that training starts from: word vectors, an encoder's embeddings, or an earlier model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from simtool.errors import SimtoolError
from simtool.features.base import Features, State
from simtool.formats.model import Card, read_folder, reading
from simtool.formats.vectors import read_vectors
from simtool.networks.base import Network
from simtool.scoring.loading import ModelName, load_scorer, locate
from simtool.terminal import log
from simtool.text.fold import fold
from simtool.text.script import language
from simtool.training.teaching import principal_axes
from simtool.words.hub import token_vectors

_LEAST_COVERAGE = 0.02


@dataclass(frozen=True)
class Parent:
    """The model that `--from` names."""

    name: str
    card: Card
    state: State
    weights: dict[str, torch.Tensor]

    def pass_on(self, network: Network) -> None:
        """Copy the weights. A table that has grown keeps its new rows, at the spread of the old ones."""
        for name, tensor in network.state_dict().items():
            old = self.weights.get(name)
            if old is None:
                raise SimtoolError(f"{self.name} does not hold the weight {name}. Give --from the model's folder.")
            if old.shape[1:] != tensor.shape[1:] or old.shape[:1] > tensor.shape[:1]:
                raise SimtoolError(f"--set cannot change the sizes of {self.name}. Train a new model with --model.")
            if old.shape == tensor.shape:
                tensor.copy_(old)
            else:
                tensor.normal_(std=float(old.std()))[: len(old)] = old


def read_parent(model: ModelName) -> Parent:
    path = locate(model)
    if path.is_dir():
        import safetensors.torch

        card, state, weights = read_folder(path)
        with reading(path):
            return Parent(str(model), card, state, safetensors.torch.load(weights))
    from simtool.training.quantize import stored_weights

    scorer = load_scorer(model, device="cpu")
    arrays = stored_weights(path.read_bytes())
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    return Parent(str(model), scorer.card, scorer.features.state, tensors)


def _fill(table: torch.nn.Embedding, rows: list[int], matrix: np.ndarray) -> None:
    """Put vectors into a table, at the spread that the network chose for it."""
    vectors = torch.tensor(matrix, dtype=torch.float32)
    if vectors.shape[1] != table.embedding_dim:
        mean, axes = principal_axes(vectors, table.embedding_dim)
        vectors = (vectors - mean) @ axes
    with torch.no_grad():
        table.weight[rows] = vectors * table.weight.std() / vectors.square().mean().sqrt().clamp(min=1e-9)


def load_vectors(network: Network, features: Features, files: Mapping[str, Path]) -> None:
    for role, path in files.items():
        known = features.tables()[role]
        vectors = read_vectors(path, wanted=known, key=fold)
        coverage = len(vectors.words) / max(1, len(known))
        summary = f"{path} covers {len(vectors.words):,} of the {len(known):,} {role} tokens ({coverage:.1%})"
        if coverage < _LEAST_COVERAGE:
            raise SimtoolError(
                f"{summary}. Check that its language, and its unit (words or characters), are the model's."
            )
        log.info("%s", summary)
        _fill(network.tables()[role], [known[word] for word in vectors.words], vectors.matrix)


def _centred(encoder: str, tokens: list[str], device: torch.device) -> torch.Tensor:
    """The encoder's vectors at unit spread, without what only tells the languages apart."""
    vectors = token_vectors(encoder, tokens, device)
    known, languages = vectors.any(1), [language(token) for token in tokens]
    summary = f"{encoder} covers {int(known.sum()):,} of {len(tokens):,} tokens"
    if known.sum() < max(2, _LEAST_COVERAGE * len(tokens)):
        raise SimtoolError(f"{summary}. Choose an encoder that reads their language.")
    log.info("%s", summary)
    for code in set(languages):
        rows = known & torch.tensor([other == code for other in languages])
        vectors[rows] -= vectors[rows].mean(0)
    return vectors / vectors.norm(dim=1).mean().clamp(min=1e-9)


def load_embeddings(network: Network, features: Features, encoders: Sequence[str], device: torch.device) -> None:
    """Start all tables in one space: the principal components of the encoders' vectors, side by side."""
    tables = {role: (table, features.tables()[role]) for role, table in network.tables().items()}
    tokens = list(dict.fromkeys(token for _, known in tables.values() for token in known))
    vectors = torch.cat([_centred(encoder, tokens, device) for encoder in encoders], 1)
    axes = principal_axes(vectors, max(table.embedding_dim for table, _ in tables.values()))[1]
    places = {token: place for place, (token, vector) in enumerate(zip(tokens, vectors.any(1), strict=True)) if vector}
    for table, known in tables.values():
        if found := [token for token in known if token in places]:
            matrix = vectors[[places[token] for token in found]] @ axes[:, : table.embedding_dim]
            _fill(table, [known[token] for token in found], matrix.numpy())
