"""The one reader of rows: pairs or single texts, in batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from simtool.errors import SimtoolError
from simtool.formats.layout import Layout
from simtool.formats.opening import Opening
from simtool.formats.options import Format, OnError, ReadOptions
from simtool.formats.records import Records, as_text, parse_blocks
from simtool.formats.streams import name_of, read_blocks
from simtool.terminal import log

MAX_TEXT_CHARS = 4096


@dataclass(frozen=True)
class Batch:
    """Rows of one layout."""

    layout: Layout
    records: list[str]  # each row as it was read
    columns: list[list[Any]]  # strings, except in JSON
    sources: list[str]
    numbers: Sequence[int]

    def __len__(self) -> int:
        return len(self.records)

    @property
    def texts(self) -> list[list[str]]:
        """One list for each text column."""
        return [self.columns[i] for i in self.layout.texts]

    def column(self, index: int) -> list[str]:
        values = self.columns[index]
        return list(map(as_text, values)) if self.layout.format is Format.jsonl else values

    def fields(self, row: int) -> list[str]:
        return [as_text(column[row]) for column in self.columns]

    def where(self, row: int) -> str:
        return f"{self.sources[row]}, line {self.numbers[row]}"

    def take(self, indices: Iterable[Any]) -> "Batch":
        rows = indices.tolist() if hasattr(indices, "tolist") else list(indices)

        def pick(values: Sequence[Any]) -> list[Any]:
            return [values[i] for i in rows]

        return Batch(
            self.layout, pick(self.records), list(map(pick, self.columns)), pick(self.sources), pick(self.numbers)
        )

    @staticmethod
    def join(batches: Sequence["Batch"]) -> "Batch":
        """One batch of the rows of at least one. Their layouts must agree."""
        layout = batches[0].layout
        columns: list[list[Any]] = [[] for _ in range(layout.width)]
        for batch in batches:
            layout.require_same(batch.layout)
            parts = batch.columns
            if layout.format is Format.jsonl:
                by_key = dict(zip(batch.layout.names or (), parts, strict=True))
                parts = [by_key.get(key, [None] * len(batch)) for key in layout.names or ()]
            for column, part in zip(columns, parts, strict=True):
                column += part
        return Batch(
            layout,
            [record for batch in batches for record in batch.records],
            columns,
            [source for batch in batches for source in batch.sources],
            [number for batch in batches for number in batch.numbers],
        )


class Rows:
    """The rows of some files, to be read once. Each file has its own layout, which its batches carry."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, *, pairs: bool, scored: bool) -> None:
        for path in paths:
            if str(path) != "-":
                Path(path).stat()  # a missing file fails before any output
        self.options, self.skipped, self._reported = options, 0, 0
        self._pairs, self._scored = pairs, scored
        self._files = self._open(paths)

    @cached_property
    def _first_file(self) -> tuple[Layout, Iterator[Records]] | None:
        return next(self._files, None)

    @property
    def layout(self) -> Layout | None:
        """The first file's layout, or None on empty input. It waits for the first row."""
        return self._first_file[0] if self._first_file else None

    def __iter__(self) -> Iterator[Batch]:
        yield from self.batches()
        self.report_skipped()

    def batches(self) -> Iterator[Batch]:
        """The batches without the closing count, for a caller that refuses more rows afterwards."""
        for layout, blocks in chain([self._first_file] if self._first_file else [], self._files):
            for records in blocks:
                yield from self._sound_rows(records, layout)

    def report_skipped(self) -> None:
        if self.skipped > self._reported:
            log.warning("Skipped %d malformed row%s in all.", self.skipped, "s" * (self.skipped > 1))
        self._reported = self.skipped

    def refuse(self, where: str, reason: str) -> None:
        """Stop at a malformed row, or report and count it, as --on-error says."""
        if self.options.on_error == OnError.stop:
            raise SimtoolError(f"{where}: {reason.rstrip('.')}. (--on-error skip goes on without such rows.)")
        log.warning("%s: skipped: %s", where, reason)
        self.skipped += 1

    def reject(self, batch: Batch, index: int, reason: str) -> None:
        self.refuse(batch.where(index), reason)

    def survivors(self, batch: Batch, refused: Mapping[int, str]) -> list[int]:
        """The rows to write before `refused` are rejected: the others, or those before the one that stops the run."""
        end = min(refused) if refused and self.options.on_error == OnError.stop else len(batch)
        return [i for i in range(end) if i not in refused]

    def _open(self, paths: Sequence[Path]) -> Iterator[tuple[Layout, Iterator[Records]]]:
        for path in paths:
            blocks = read_blocks(path, self.options.encoding)
            opening = Opening(name_of(path), blocks, self.options, self._pairs, self.refuse)
            if layout := opening.settle():
                yield layout, parse_blocks(opening.remainder(), layout)

    def _sound_rows(self, records: Records, layout: Layout) -> Iterator[Batch]:
        batch = Batch(layout, records.records, records.columns, [layout.source] * len(records.records), records.numbers)
        faults = dict(records.faults)
        for texts in batch.texts if self._scored else ():
            if max(map(len, texts), default=0) > MAX_TEXT_CHARS:
                faults |= {
                    number: f"a text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARS:,}. Split it."
                    for number, text in zip(batch.numbers, texts, strict=True)
                    if len(text) > MAX_TEXT_CHARS
                }
        if faults:
            end = min(faults) if self.options.on_error == OnError.stop else float("inf")
            batch = batch.take(i for i, number in enumerate(batch.numbers) if number < end and number not in faults)
        if batch:
            yield batch
        for number in sorted(faults):
            self.refuse(f"{layout.source}, line {number}", faults[number])


def read_pairs(paths: Sequence[Path], options: ReadOptions, *, scored: bool = True) -> Rows:
    """Rows with two texts. `scored` applies the limit on a text's length."""
    return Rows(paths, options, pairs=True, scored=scored)


def read_texts(paths: Sequence[Path], options: ReadOptions, *, scored: bool = False) -> Rows:
    """Whole lines, or the text columns of a table. `scored` applies the limit on a text's length."""
    return Rows(paths, options, pairs=False, scored=scored)
