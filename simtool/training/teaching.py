"""A sentence encoder teaches the sentence vector, from raw text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from simtool.errors import SimtoolError
from simtool.features.base import Encoded, Features
from simtool.terminal import log
from simtool.text.fold import fold_all
from simtool.words.hub import sentence_vectors

_LONGEST = 200  # characters of a lesson; an encoder would cut off a longer text, and the student would not
_BLOCK = 100_000  # vectors held as float32 at a time
_POOL = 4  # a batch of lessons is the one among this many batches' worth that are closest in length


@dataclass(frozen=True)
class Lessons:
    encoded: Encoded
    targets: torch.Tensor  # [texts, width of the student's vector]

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        pool = rng.integers(len(self.targets), size=count * _POOL)
        start = rng.integers(_POOL) * count
        return pool[self.encoded.widths[pool].argsort(kind="stable")][start : start + count]


def principal_axes(matrix: torch.Tensor, width: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean row, and a projection onto the `width` directions of most variance (zeros, where there are fewer)."""
    mean = matrix.float().mean(0)
    centred = matrix.float() - mean
    axes = torch.linalg.eigh((centred.T @ centred).double().cpu())[1].flip(1)[:, :width]
    return mean, functional.pad(axes, (0, width - axes.shape[1])).to(centred)


def _span(text: str, rng: np.random.Generator) -> str:
    start, end = sorted(rng.integers(len(text) + 1, size=2).tolist())
    while 0 < start < len(text) and unicodedata.category(text[start]) == "Mn":
        start -= 1
    while end < len(text) and unicodedata.category(text[end]) == "Mn":
        end += 1
    return text[start:end][: _LONGEST // 2]


def _with_spans(texts: Sequence[str], spans: int, rng: np.random.Generator) -> list[str]:
    """The texts, and for each some pieces of it, half of them joined to a piece of a neighbouring text."""
    lessons = [text[start : start + _LONGEST] for text in texts for start in range(0, len(text), _LONGEST)]
    for number in range(len(texts) * spans):
        lesson = _span(texts[number % len(texts)], rng)
        if rng.random() < 0.5:
            lesson += " " + _span(texts[(number + int(rng.integers(-500, 500))) % len(texts)], rng)
        lessons.append(lesson)
    return lessons


def prepare_lessons(
    teacher: str, texts: Sequence[str], spans: int, features: Features, width: int, device: torch.device, seed: int
) -> Lessons:
    raw = _with_spans(texts, spans, np.random.default_rng(seed))
    lessons = {folded: text for folded, text in zip(fold_all(raw), raw, strict=True) if folded}
    if len(lessons) < 2:
        raise SimtoolError("--teacher needs some text to teach from. Give it with --text.")
    log.info("%s is reading %s texts", teacher, f"{len(lessons):,}")
    vectors = sentence_vectors(teacher, list(lessons.values()), device)
    mean, axes = principal_axes(vectors[:: 1 + len(vectors) // _BLOCK], width)
    targets = [functional.normalize((block - mean) @ axes, dim=1).half() for block in vectors.split(_BLOCK)]
    return Lessons(features.encode(list(lessons)), torch.cat(targets))
