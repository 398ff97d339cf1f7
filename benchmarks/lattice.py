"""Training speed of the lattice encoder, beside its equations written out for one sentence at a time."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from benchmarks.harness import Bench, call, report
from simtool.architectures import features_class, network_class
from simtool.features.base import Encoded, Features, Material
from simtool.features.batching import training_batches
from simtool.features.lattice import LatticeFeatures
from simtool.networks.base import Network
from simtool.networks.lattice import Lattice
from simtool.scoring.torch_backend import tensors
from simtool.text.fold import fold_all

_PAIRS = 2560
_SLOW_SENTENCES = 200


def sense_rows(features: LatticeFeatures) -> dict[str, list[int]]:
    """For each word of the lexicon, the rows of its senses, or its own row."""
    rows: dict[str, list[int]] = {}
    for name, row in features.tables()["word"].items():
        rows.setdefault(name.partition("#")[0], []).append(row)
    return rows


def transcription(network: Lattice, features: LatticeFeatures, lexicon: Mapping[str, list[int]], text: str) -> Tensor:
    """Equations 1 to 14 as the paper has them, for one text: [characters, hidden]."""
    lstm = network.encoder
    x = network.characters(torch.tensor(features.vocabulary.ids(text)))
    hs, cs = [], []
    h = c = x.new_zeros(lstm.hidden)
    for e in range(len(text)):
        i, f, o, new = (lstm.char_input(x[e]) + h @ lstm.char_state).chunk(4)
        i, f, o, new = i.sigmoid(), f.sigmoid(), o.sigmoid(), new.tanh()  # (1)
        gates, cells = [i], [new]
        for b in range(e):
            if rows := lexicon.get(text[b : e + 1]):
                sense_gates, sense_cells = [], []
                for sense in network.senses(torch.tensor(rows)):  # (2), (10)
                    i_k, f_k, new_k = (lstm.sense_input(sense) + hs[b] @ lstm.sense_state).chunk(3)  # (3), (11)
                    sense_gates.append(i_k.sigmoid())
                    sense_cells.append(f_k.sigmoid() * cs[b] + i_k.sigmoid() * new_k.tanh())  # (4), (12)
                cell = (torch.stack(sense_gates).softmax(0) * torch.stack(sense_cells)).sum(0)  # (13)
                gates.append((lstm.link_input(x[e]) + cell @ lstm.link_state).sigmoid())  # (5)
                cells.append(cell)
        # (6) to (8) and (14); or (1), where no word ends
        c = (torch.stack(gates).softmax(0) * torch.stack(cells)).sum(0) if len(cells) > 1 else f * c + i * new
        h = o * c.tanh()  # (9)
        hs.append(h)
        cs.append(c)
    return torch.stack(hs)


def batched(network: Lattice, features: LatticeFeatures, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Tensor:
    inputs = tensors(features.collate(encoded, a, b), torch.device("cpu"))
    return network.encode(inputs.pop("tokens")[..., 0], **inputs)


def _built(architecture: str, material: Material) -> tuple[Network, Features, Encoded, list[np.ndarray]]:
    """A network with its default settings, and an epoch's batches, as the number of each pair's first text."""
    kind = features_class(architecture)
    features = kind(kind.SETTINGS(), kind.learn(kind.SETTINGS(), material))
    encoded = features.encode(material.texts)
    batches = training_batches(*encoded.widths.reshape(-1, 2).T, features.settings.batch, np.random.default_rng(0))
    return network_class(architecture)(features), features, encoded, [2 * rows for rows in batches]


def _epoch(network: Network, features: Features, encoded: Encoded, batches: Sequence[np.ndarray]) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    for rows in batches:
        network(**tensors(features.collate(encoded, rows, rows + 1), torch.device("cpu"))).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()


def run(bench: Bench) -> None:
    lines = bench.lines("zh/lcqmc/train.tsv.gz")[:_PAIRS]
    texts = fold_all([text for line in lines for text in line.split("\t")[:2]])
    bench.simtool("lexicon", bench.write("pairs.tsv", lines), "--hownet", bench.data / "hownet/senses.tsv.gz")
    material = Material(texts, lexicon=(bench.scratch / "stdout").rename(bench.scratch / "lexicon.tsv"))
    network, features, encoded, batches = lattice = _built("lattice", material)
    esim = call(partial(_epoch, *_built("esim", material)))
    report("train lattice, pairs", _PAIRS, call(partial(_epoch, *lattice)), [("esim", _PAIRS / esim.seconds)])

    # The tables are frozen for both, or each lookup of the transcription would pay for a whole table's gradient.
    for table in network.tables().values():
        table.requires_grad_(False)
    lexicon = sense_rows(features)

    def one_at_a_time() -> None:
        for text in texts[:_SLOW_SENTENCES]:
            transcription(network, features, lexicon, text).sum().backward()

    def together() -> None:
        for rows in batches:
            batched(network, features, encoded, rows, rows + 1).sum().backward()

    network.eval()  # the transcription has no dropout
    peer = ("one sentence at a time", _SLOW_SENTENCES / call(one_at_a_time).seconds)
    report("lattice encoder, forward and backward, sentences", len(texts), call(together), [peer])
