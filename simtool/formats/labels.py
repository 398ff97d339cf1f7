"""Labelled pairs: finding each file's label column, and the scale of them all."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, groupby, islice
from pathlib import Path

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.columns import ID_NAMES, describe, parse_number, plain_name
from simtool.formats.layout import Layout
from simtool.formats.options import ReadOptions
from simtool.formats.rows import Batch, Rows, read_pairs
from simtool.terminal import log

TOP_GRADE = 5
_MAX_SHARED = 1 << 21
_MANY = 20  # graded labels do not stay at 0 and 1 for this many rows
_VERDICTS = {"yes", "no", "y", "n", "是", "否", "相似", "不相似", "匹配", "不匹配", "match", "mismatch"}
_SCALES = "Labels are 0 or 1, true or false, soft (0 to 1) or graded (0 to 5)."


@dataclass
class LabelledPairs:
    first: list[str]
    second: list[str]
    labels: np.ndarray  # float32 in [0, 1]; 0.5 or more is a match
    values: list[str] | None  # the extra `column`
    scores: np.ndarray | None  # the `scores` column
    scale: int  # the label of a full match as the files write it: 1, or 5 if they are graded
    rows: Batch | None  # with `keep_rows`; its layout has the label's column, or None if the rows have no labels
    reader: Rows  # to refuse further rows as --on-error says
    _files: list[tuple[int, str]]  # the index of each file's first pair, and its name
    _numbers: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def where(self, index: int) -> str:
        _, name = self._files[bisect_right(self._files, index, key=lambda file: file[0]) - 1]
        return f"{name}, line {self._numbers[index]}"


@dataclass
class _Numbers:
    """A column read as numbers, with NaN where it holds none."""

    parts: list[np.ndarray] = field(default_factory=list)
    odd: dict[int, str] = field(default_factory=dict)  # the first fields that are not numbers, for messages

    def extend(self, fields: list[str]) -> None:
        known = {text: parse_number(text) for text in set(fields)}
        part = np.fromiter(map(known.__getitem__, fields), np.float64, len(fields))
        done = sum(map(len, self.parts))
        self.odd |= {done + i: fields[i] for i in islice(np.flatnonzero(np.isnan(part)).tolist(), 1000 - len(self.odd))}
        self.parts.append(part)

    def values(self) -> np.ndarray:
        self.parts = [np.concatenate(self.parts)]
        return self.parts[0]

    def is_verdicts(self) -> bool:
        """Whether it tells matches from non-matches in a way that is not read, so that they are not all matches."""
        words = {text.strip().lower() for text in self.odd.values()}
        return words <= _VERDICTS if words else set(np.unique(self.values())) <= {-1, 1}

    def shown(self, index: int) -> str:
        value = self.parts[0][index]
        return f"'{self.odd[index][:40]}'" if index in self.odd else "given" if np.isnan(value) else f"{value:g}"


@dataclass
class _File:
    layout: Layout
    labels: _Numbers
    scores: _Numbers | None
    soft_unnamed: bool


def _in_range(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values <= TOP_GRADE)


def _counts_up(values: np.ndarray) -> bool:
    return len(values) > 1 and bool(np.all(np.diff(values) == 1))


def _choose_label(layout: Layout, columns: dict[int, _Numbers], aside: int | None) -> int | None:
    """The only column that can be a label. A few bad values leave it one, so that their lines get reported."""
    values = {index: column.values() for index, column in columns.items()}
    found = [i for i in values if _in_range(values[i]).mean() >= 0.5]
    found = [i for i in found if not (_counts_up(values[i]) and values[i][-1] > 1)]
    found = [i for i in found if i != aside and not _counts_up(values[i])] or found
    if len(found) > 1:
        example = ",".join(str(i + 1) for i in (*layout.texts, found[0]))
        raise SimtoolError(
            f"{layout.source}: columns {describe(found, layout.names)} could each be the label. "
            f"Name it, as in --columns {example}."
        )
    return found[0] if found else None


class _Collector:
    """Gathers what is wanted of each batch, so that the rest can be freed."""

    def __init__(self, column: str | None, scores: str | None, keep_rows: bool) -> None:
        self.column, self.scores, self.keep_rows = column, scores, keep_rows
        self.first: list[str] = []
        self.second: list[str] = []
        self.values: list[str] = []
        self.numbers: list[np.ndarray] = []
        self.batches: list[Batch] = []
        self._seen: dict[str, str] = {}

    def read(self, layout: Layout, batches: Iterable[Batch], unlabelled_are_matches: bool) -> _File:
        extra = layout.find(self.column, "--by or --group") if self.column else None
        scored = layout.find(self.scores, "--scores") if self.scores else None
        if scored is not None and scored in (*layout.texts, layout.label):
            raise SimtoolError(f"{layout.source}: --scores {self.scores} is a text or the label. Name another column.")
        ids = [i for i, name in enumerate(layout.names or ()) if plain_name(name) in ID_NAMES]
        taken = (*layout.texts, *ids, scored, extra if unlabelled_are_matches else None)
        others = [i for i in range(layout.width) if i not in taken]
        columns = {i: _Numbers() for i in (others if layout.label is None else [layout.label])}
        scores, start = _Numbers(), len(self.first)
        for batch in batches:
            self._add(batch, extra)
            for index, numbers in columns.items():
                numbers.extend(batch.column(index))
            if scored is not None:
                scores.extend(batch.column(scored))
        label = layout.label if layout.label is not None else _choose_label(layout, columns, extra)
        if label is None and (not unlabelled_are_matches or any(map(_Numbers.is_verdicts, columns.values()))):
            raise SimtoolError(
                f"{layout.source}: the labels are missing: no column beside the texts can be one. {_SCALES} "
                "Add them, or name their column with --columns A,B,LABEL. If all the rows are matches, add "
                "non-matches and labels with `simtool augment --negatives 3`."
            )
        labels = _Numbers([np.ones(len(self.first) - start)]) if label is None else columns[label]
        values = labels.values()
        values = values[_in_range(values)]
        soft = layout.label is None and bool(np.all(values <= 1) and np.any(values % 1))
        return _File(replace(layout, label=label), labels, None if scored is None else scores, soft)

    def _shared(self, texts: list[str]) -> list[str]:
        """Texts recur from row to row, so equal ones are made one string."""
        texts[:] = map(self._seen.setdefault, texts, texts)
        return texts

    def _add(self, batch: Batch, extra: int | None) -> None:
        first, second = batch.texts
        if len(self._seen) > _MAX_SHARED:
            self._seen.clear()
        self.first += self._shared(first)
        self.second += self._shared(second)
        self.numbers.append(np.asarray(batch.numbers, np.uint32))
        if extra is not None:
            self.values += self._shared(batch.column(extra))
        if self.keep_rows:
            self.batches.append(batch)


def _scale(files: Sequence[_File]) -> int:
    """A 2, or a lone higher label among many 0s and 1s, is a malformed row and does not make the others graded."""
    values = [file.labels.values() for file in files]
    tops = [column[_in_range(column)].max(initial=0) for column in values]
    others = sum(np.count_nonzero(_in_range(column) & (column != 0) & (column != 1)) for column in values)
    if max(tops) < TOP_GRADE / 2 or (others == 1 and sum(map(len, values)) > _MANY):
        return 1
    graded = files[int(np.argmax(tops))].layout.source
    for file, column, top in zip(files, values, tops, strict=True):
        if file.layout.label is None or (0 < top <= 1 and len(column) >= _MANY):
            raise SimtoolError(
                f"{graded} has graded labels (0 to 5), but those of {file.layout.source} end at 1. "
                "Put them on one scale: divide the graded ones by 5."
            )
    log.info("The labels are graded from 0 to 5: they are divided by 5, so 2.5 or more is a match.")
    return TOP_GRADE


def _faults(files: Sequence[_File], scale: int) -> dict[int, str]:
    faults, start = {}, 0
    for file in files:
        labels = file.labels.values()
        if file.scores:
            for i in np.flatnonzero(~np.isfinite(file.scores.values())).tolist():
                faults[start + i] = f"the score {file.scores.shown(i)} is not a number. Mend it."
        for i in np.flatnonzero(~((labels >= 0) & (labels <= scale))).tolist():
            faults[start + i] = f"the label {file.labels.shown(i)} does not fit the others. {_SCALES}"
        start += len(labels)
    return faults


def _kept_rows(batches: Sequence[Batch], files: Sequence[_File]) -> Batch:
    rows = Batch.join(batches)
    places = [file.layout.label for file in files]
    if rows.layout.separator:  # in JSON the key counts, not its place
        clash = len(set(places)) > 1
    else:
        clash = len({None if f.layout.label is None else (f.layout.names or ())[f.layout.label] for f in files}) > 1
    if clash:
        raise SimtoolError("the files keep their labels in different columns. Run each by itself.")
    return replace(rows, layout=files[0].layout)


def read_labelled(
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    soft: bool = True,
    unlabelled_are_matches: bool = False,
    column: str | None = None,
    scores: str | None = None,
    keep_rows: bool = False,
    scored: bool = True,
) -> LabelledPairs:
    """Read all the pairs of some files, each with its own layout. No rows give an empty result.

    Without `soft`, soft labels count only in a column that is named as the label. `column` and `scores` give further
    columns to read. `keep_rows` keeps what a RowWriter needs, and `scored` applies the limit on a text's length.
    """
    reader, found = read_pairs(paths, options, scored=scored), _Collector(column, scores, keep_rows)
    files, starts = [], []
    for layout, batches in groupby(reader.batches(), key=lambda batch: batch.layout):
        starts.append((len(found.first), layout.source))
        files.append(file := found.read(layout, batches, unlabelled_are_matches))
        if file.soft_unnamed and not soft:
            example = ",".join(str((i or 0) + 1) for i in (*layout.texts, file.layout.label))
            raise SimtoolError(
                f"{layout.source}: the only column that can be the label holds fractions, as scores do. "
                f"If they are the truth, name it: --columns {example}."
            )
    scale = _scale(files) if files else 1
    pairs = LabelledPairs(
        found.first,
        found.second,
        np.concatenate([np.zeros(0), *(file.labels.values() / scale for file in files)]),
        found.values if column else None,
        np.concatenate([np.zeros(0), *(file.scores.values() for file in files if file.scores)]) if scores else None,
        scale,
        _kept_rows(found.batches, files) if found.batches else None,
        reader,
        starts,
        np.concatenate([np.zeros(0, np.uint32), *found.numbers]),
    )
    pairs = without(pairs, _faults(files, scale))
    reader.report_skipped()
    return replace(pairs, labels=pairs.labels.astype(np.float32))


def without(pairs: LabelledPairs, faults: dict[int, str]) -> LabelledPairs:
    """Refuse some pairs as malformed, and give the rest if --on-error allows."""
    if not faults:
        return pairs
    for index in sorted(faults):
        pairs.reader.refuse(pairs.where(index), faults[index])
    keep = np.ones(len(pairs), bool)
    keep[list(faults)] = False
    return replace(
        pairs,
        first=list(compress(pairs.first, keep)),
        second=list(compress(pairs.second, keep)),
        labels=pairs.labels[keep],
        values=None if pairs.values is None else list(compress(pairs.values, keep)),
        scores=None if pairs.scores is None else pairs.scores[keep],
        rows=pairs.rows and pairs.rows.take(np.flatnonzero(keep)),
        _files=[(int(keep[:start].sum()), name) for start, name in pairs._files],
        _numbers=pairs._numbers[keep],
    )
