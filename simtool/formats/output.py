"""Writing rows back in the format in which they came."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from simtool.errors import SimtoolError
from simtool.formats.columns import plain_name
from simtool.formats.layout import Layout
from simtool.formats.options import Format
from simtool.formats.records import parse_object
from simtool.formats.rows import Batch
from simtool.formats.safe import check_writable

_SLICE_ROWS = 1 << 14
_NEEDS_QUOTES = {",": re.compile('[,"\r\n]'), ";": re.compile('[;"\r\n]')}


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[Path]) -> None:
    """Fail before the work starts if an output cannot be written, or would replace an input or another output."""
    taken = [Path("/dev/stdin") if str(path) == "-" else Path(path) for path in inputs]
    for output in filter(None, outputs):
        if str(output) == "-" or output.is_dir():
            raise SimtoolError(f"cannot write to '{output}'. Name a file.")
        if output.exists() and not output.is_file():
            continue  # a pipe or a device
        for other in (*taken, Path("/dev/stdout")):
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise SimtoolError(f"{output} is already an input or an output of this run. Choose another name.")
        check_writable(output)
        taken.append(output)


def free_name(name: str, taken: Iterable[str]) -> str:
    """`score`, or else the first of `score_2`, `score_3` and so on that is not taken."""
    used = set(map(plain_name, taken))
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if plain_name(candidate) not in used)


class RowWriter:
    """Writes the header at once, and flushes each batch. With no layout, as on empty input, it writes nothing.

    `scored` adds a score column. `labelled` adds a label column for `write_new`, if the layout has none.
    """

    def __init__(self, stream: BinaryIO, layout: Layout | None, scored: bool = False, labelled: bool = False) -> None:
        self.stream, self.layout = stream, layout
        if layout is None:
            return
        self._added = free_name("score" if scored else "label", layout.names or ())
        if layout.header is not None:
            adds = scored or (labelled and layout.label is None)
            self._emit([layout.header + (layout.separator + self._added) * adds])

    def write(self, batch: Batch, scores: Any = None) -> None:
        """Write rows as they were read, with their scores (an array or a list) if given."""
        layout = self._admit(batch)
        if scores is None:
            self._emit(batch.records)
            return
        rows = zip(batch.records, scores.tolist() if hasattr(scores, "tolist") else scores, strict=True)
        if layout.format is not Format.jsonl:
            separator = layout.separator
            self._emit([f"{record}{separator}{score:.4f}" for record, score in rows])
            return
        quoted = f'"{self._added}"'
        self._emit(
            [
                f"{record[:-1]}, {self._free_key(record) if quoted in record else quoted}: {score:.4f}}}"
                for record, score in rows
            ]
        )

    def write_some(self, batch: Batch | None, indices: Any) -> None:
        """Write the rows at an array of indices, a slice at a time, since a whole file may be in the batch."""
        for start in range(0, len(indices), _SLICE_ROWS):
            if batch:
                self._admit(batch)
                self._emit([batch.records[i] for i in indices[start : start + _SLICE_ROWS].tolist()])

    def write_replaced(self, batch: Batch, texts: Sequence[Sequence[str]]) -> None:
        """Write rows with other texts: one list for each text column."""
        self._admit(batch)
        self._write_changed(batch, dict(zip(batch.layout.texts, texts, strict=True)))

    def write_new(self, sources: Batch, texts: Sequence[Sequence[str]], labels: Sequence[float]) -> None:
        """Write rows modelled on those of `sources`, with other texts, and labels on the file's own scale."""
        layout = self._admit(sources)
        values: list[Any] = [int(label) if label == int(label) else round(float(label), 4) for label in labels]
        if layout.label is not None:
            values = list(map(_spelled_like, sources.columns[layout.label], values))
        elif layout.format is not Format.jsonl:
            values = list(map(str, values))
        changes = dict(zip(sources.layout.texts, texts, strict=True))
        self._write_changed(sources, changes | {layout.width if layout.label is None else layout.label: values})

    def _free_key(self, record: str) -> str:
        return f'"{free_name("score", parse_object(record) or ())}"'

    def _admit(self, batch: Batch) -> Layout:
        self.layout = self.layout or batch.layout
        self.layout.require_same(batch.layout)
        return self.layout

    def _write_changed(self, batch: Batch, changes: dict[int, Sequence[Any]]) -> None:
        layout = batch.layout
        if layout.format is Format.jsonl:
            keys = [(*(layout.names or ()), self._added)[i] for i in changes]
            objects = (
                (parse_object(record) or {}) | dict(zip(keys, values, strict=True))
                for record, *values in zip(batch.records, *changes.values(), strict=True)
            )
            self._emit([json.dumps(value, ensure_ascii=False) for value in objects])
            return
        columns = (dict(enumerate(batch.columns)) | changes).values()
        self._emit(
            list(map(layout.separator.join, zip(*(_escaped(column, layout) for column in columns), strict=True)))
        )

    def _emit(self, lines: Sequence[str]) -> None:
        if lines:
            # A lone surrogate can only come from a JSON escape, and goes back to being one.
            self.stream.write("\n".join([*lines, ""]).encode(errors="backslashreplace"))
            self.stream.flush()


def _spelled_like(model: Any, label: float) -> Any:
    """A label in the style of another: a number, a string or a truth value."""
    if isinstance(model, bool) and label in (0, 1):
        return bool(label)
    if isinstance(model, str):
        in_words = model.strip().lower() in ("true", "false") and label in (0, 1)
        return str(bool(label)).lower() if in_words else str(label)
    return label


def _escaped(fields: Sequence[str], layout: Layout) -> Sequence[str]:
    """Fields that cannot break their row: quoted in CSV, and elsewhere with spaces for separators and line ends."""
    if layout.format is Format.csv:
        special = _NEEDS_QUOTES[layout.separator]
        return ['"' + field.replace('"', '""') + '"' if special.search(field) else field for field in fields]
    special = re.compile("[\r\n]" if layout.format is Format.lines else f"[\r\n]|{re.escape(layout.separator)}")
    return [special.sub(" ", field) for field in fields] if special.search("".join(fields)) else fields
