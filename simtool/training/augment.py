"""New training rows from given ones. A new row keeps its source's first text, so a split keeps the two together."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.labels import read_labelled
from simtool.formats.options import ReadOptions
from simtool.formats.output import RowWriter
from simtool.formats.rows import Rows, read_texts
from simtool.formats.streams import name_of
from simtool.terminal import log, progress
from simtool.text.fold import fold_all
from simtool.text.script import language
from simtool.text.workers import shared_work
from simtool.training.contrasts.maker import make_contrasts
from simtool.training.negatives import NegativeSampler
from simtool.training.split import components, number_texts
from simtool.training.synonyms import SynonymReplacer

_HARD_SHARE = 0.5
_BATCH = 1 << 15
_LOOKS_LABELLED = re.compile(r"[^,;]+([,;])[^,;]+\1([01]|true|false)\s*", re.IGNORECASE)
_SEPARATORS = str.maketrans("\t\r\n", "   ")


@dataclass(frozen=True)
class Augmenting:
    synonyms: Sequence[Sequence[str]] = ()  # groups of words
    contrasts: bool = False
    copies: int = 2  # new rows a source at most, for each of the two above
    negatives: int = 0
    hard: bool = False
    similar_length: bool = False
    seed: int = 0


class NewRow(NamedTuple):
    source: int  # the row whose first text it keeps
    second: str
    label: float


@contextmanager
def _variants(
    make: Callable[[str], Sequence[str]], threads: int | None
) -> Iterator[Callable[[Sequence[str]], list[list[str]]]]:
    """Yield a function that gives the variants of many texts, on all cores. Being folded, they hold no line end."""
    with shared_work(lambda text: "\n".join(make(text)), threads) as convert:
        yield lambda texts: [joined.split("\n") if joined else [] for joined in convert(texts)]


def _labelled_contrasts(settings: Augmenting) -> Callable[[str], list[str]]:
    """A function from a text to its contrasts, each after the digit of its label."""
    return lambda text: [f"{new.match:d}{new.text}" for new in make_contrasts(text, settings.copies, settings.seed)]


def _over_rows(
    make: Callable[[str], Sequence[str]], texts: Sequence[str], threads: int | None
) -> Iterator[tuple[int, str]]:
    with _variants(make, threads) as variants, progress("Augmenting", len(texts)) as advance:
        for start in range(0, len(texts), _BATCH):
            found = variants(texts[start : start + _BATCH])
            yield from ((row, variant) for row, some in enumerate(found, start) for variant in some)
            advance(len(found))


def _edited_rows(
    first: Sequence[str], second: Sequence[str], labels: np.ndarray, settings: Augmenting, threads: int | None
) -> Iterator[NewRow]:
    if settings.synonyms:
        replacer = SynonymReplacer(settings.synonyms)
        for row, text in _over_rows(
            lambda text: replacer.variants(text, settings.copies, settings.seed), second, threads
        ):
            yield NewRow(row, text, float(labels[row]))
    if settings.contrasts:
        # An edit of a sure match's second text is a contrast to the first too, and one that is worded otherwise.
        heads = np.random.default_rng(settings.seed).random(len(first)) < 0.5
        sources = []
        for one, other, sure, head in zip(first, second, labels == 1, heads, strict=True):
            if language(other) == "lo":
                sources.append("")
            else:
                sources.append(other if sure and (head or language(one) != "zh") else one)
        for row, text in _over_rows(_labelled_contrasts(settings), sources, threads):
            yield NewRow(row, text[1:], float(text[0]))


def new_rows(
    first: Sequence[str], second: Sequence[str], labels: np.ndarray, settings: Augmenting, threads: int | None = None
) -> Iterator[NewRow]:
    """The rows to add to some pairs with labels in [0, 1]. None repeats a pair or goes against a chain of matches."""
    folded = fold_all(first), fold_all(second)
    (left, right), size = number_texts(*folded)
    ids = dict(zip(folded[0], left.tolist(), strict=True)) | dict(zip(folded[1], right.tolist(), strict=True))
    matches = labels >= 0.5
    groups = components(left, right, matches, size)
    seen = {frozenset(pair) for pair in zip(*folded, strict=True)} if settings.synonyms or settings.contrasts else set()
    for new in _edited_rows(first, second, labels, settings, threads):
        pair = frozenset((folded[0][new.source], new.second))
        joined = new.second in ids and groups[ids[new.second]] == groups[left[new.source]]
        if len(pair) == 2 and pair not in seen and (new.label >= 0.5 or not joined):
            seen.add(pair)
            yield new
    if not settings.negatives:
        return
    texts, written = sorted(ids, key=ids.__getitem__), dict(zip(right.tolist(), second, strict=True))
    rows, drawn = NegativeSampler(texts, left, right, matches).draw(
        settings.negatives,
        np.random.default_rng(settings.seed),
        hard=_HARD_SHARE * settings.hard,
        similar_length=settings.similar_length,
    )
    if len(rows) < (wanted := settings.negatives * int(matches.sum())):
        log.warning("Drew %d of %d non-matches: the input has too few unrelated texts for more.", len(rows), wanted)
    for row, text in zip(rows.tolist(), drawn.tolist(), strict=True):
        if frozenset((folded[0][row], texts[text])) not in seen:
            yield NewRow(row, written[text], 0.0)


def _augment_pairs(
    paths: Sequence[Path], options: ReadOptions, stream: BinaryIO, settings: Augmenting, threads: int | None
) -> None:
    pairs = read_labelled(paths, options, unlabelled_are_matches=True, keep_rows=True)
    if not (rows := pairs.rows):
        return
    writer = RowWriter(stream, rows.layout, labelled=True)
    if rows.layout.label is None:
        writer.write_new(rows, rows.texts, [1] * len(rows))
    else:
        writer.write(rows)
    made, count = new_rows(pairs.first, pairs.second, pairs.labels, settings, threads), 0
    while batch := list(islice(made, _BATCH)):
        sources = rows.take(new.source for new in batch)
        texts = [sources.texts[0], [new.second for new in batch]]
        writer.write_new(sources, texts, [new.label * pairs.scale for new in batch])
        count += len(batch)
    if not count and not settings.negatives:
        swap = " Only a Chinese second text is edited: put the Lao first, as with --columns 2,1."
        log.warning("No row gave a new one.%s", swap * (language(pairs.second[0]) == "lo"))
    elif settings.negatives and not (pairs.labels >= 0.5).any():
        log.warning("No row is a match, so no non-matches were drawn.")


def _contrast_texts(rows: Rows, stream: BinaryIO, settings: Augmenting, threads: int | None) -> None:
    seen: set[str] = set()
    with _variants(_labelled_contrasts(settings), threads) as variants:
        for batch in rows:
            if len(batch.texts) > 1:
                raise SimtoolError(f"{batch.layout.source} holds pairs, but follows single texts. Run each by itself.")
            if not seen and rows.options.format is None and all(map(_LOOKS_LABELLED.fullmatch, batch.texts[0])):
                raise SimtoolError(f"{batch.where(0)} may be a pair or one text. Add --format csv or --format lines.")
            texts = [text.translate(_SEPARATORS) for text in dict.fromkeys(batch.texts[0]) if text not in seen]
            seen.update(batch.texts[0])
            made = zip(texts, variants(texts), strict=True)
            lines = "".join([f"{text}\t{new[1:]}\t{new[0]}\n" for text, some in made for new in some])
            stream.write(lines.encode(errors="backslashreplace"))
            stream.flush()


@contextmanager
def _readable_twice(path: Path) -> Iterator[Path]:
    """A file itself, or a copy of what a pipe holds."""
    if str(path) != "-" and path.is_file():
        yield path
        return
    with ExitStack() as stack:
        source = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        copy = Path(stack.enter_context(TemporaryDirectory()), "stdin")
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        try:
            yield copy
        except SimtoolError as error:
            raise SimtoolError(str(error).replace(str(copy), name_of(path))) from None


def augment_files(
    paths: Sequence[Path], options: ReadOptions, stream: BinaryIO, settings: Augmenting, threads: int | None = None
) -> None:
    """Write the given pairs and then the new ones; or, for contrasts of single texts, `text⇥contrast⇥label`."""
    if settings.synonyms or settings.negatives:
        _augment_pairs(paths, options, stream, settings, threads)
        return
    with _readable_twice(paths[0]) as opening:
        paths = [opening, *paths[1:]]
        rows = read_texts(paths, options, scored=True)
        if rows.layout and len(rows.layout.texts) > 1:
            _augment_pairs(paths, options, stream, settings, threads)
        else:
            _contrast_texts(rows, stream, settings, threads)
