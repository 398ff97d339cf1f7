"""Writing a row beside the row that it matches, and their score: always on one line."""

import json
from collections.abc import Iterable
from typing import BinaryIO

from simtool.formats.layout import Layout
from simtool.formats.options import Format
from simtool.formats.output import free_name
from simtool.formats.records import parse_object
from simtool.formats.rows import Batch

_ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def tab_separated(fields: Iterable[str]) -> str:
    """Tabs and line ends inside a field are spelled out."""
    return "\t".join(field.translate(_ESCAPES) for field in fields)


class JoinedWriter:
    """Writes `row⇥match⇥score`, with a header if the rows have one. A row of JSON gains two keys instead."""

    def __init__(self, stream: BinaryIO, rows: Layout, matches: Layout, role: str) -> None:
        self._stream, self._role = stream, role
        self._json = rows.format is Format.jsonl
        self._no_match = "\t" * (matches.width + 1)
        numbered = [f"{role}_{number}" for number in range(1, matches.width + 1)] if matches.width > 1 else [role]
        self._keys: list[str] = []
        for name in matches.names or numbered:
            self._keys.append(free_name(name, self._keys))
        if rows.header is not None:
            names = list(rows.names or ())
            for name in (*self._keys, "score"):
                names.append(free_name(name, names))
            self.write([tab_separated(names)])

    def spell_match(self, batch: Batch, row: int) -> str:
        """A row as `line` takes it for a match."""
        if not self._json:
            return tab_separated(batch.fields(row))
        if batch.layout.format is Format.jsonl:
            return batch.records[row]
        return json.dumps(dict(zip(self._keys, batch.fields(row), strict=True)), ensure_ascii=False)

    def line(self, batch: Batch, row: int, match: str | None = None, score: float = 0) -> str:
        if not self._json:
            return tab_separated(batch.fields(row)) + (self._no_match if match is None else f"\t{match}\t{score:.4f}")
        record = batch.records[row]
        role, scored = (free_name(name, parse_object(record) or ()) for name in (self._role, "score"))
        match, shown = ("null", "null") if match is None else (match, f"{score:.4f}")
        return f'{record[:-1]}, "{role}": {match}, "{scored}": {shown}}}'

    def write(self, lines: Iterable[str]) -> None:
        self._stream.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
        self._stream.flush()
