"""Cutting lines into records and fields. Whole blocks go at once where they are regular."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from simtool.formats.layout import Layout
from simtool.formats.options import Format
from simtool.formats.streams import MAX_LINE_BYTES, Block

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))

_DECODER = json.JSONDecoder(strict=False)
_SURROGATE = re.compile("[\ud800-\udfff]")
_BAD_QUOTE = 'a quoted field is not closed where it should be. In CSV, write a " inside a quoted field as "".'


@dataclass
class Records:
    numbers: Sequence[int]  # the line on which each starts
    records: list[str]  # as they were read
    columns: list[list[Any]]  # strings, except in JSON
    faults: dict[int, str] = field(default_factory=dict)  # the lines that gave no record, and why


def parse_object(line: str) -> dict[str, Any] | None:
    """The JSON object that is the whole of a stripped line, if it is one."""
    try:
        value, end = _DECODER.raw_decode(line)
    except (ValueError, RecursionError):
        return None
    return value if end == len(line) and type(value) is dict else None


def as_text(value: Any) -> str:
    """A JSON value as a field of a table."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _columns(cells: list[str], width: int) -> list[list[str]]:
    return [cells[i::width] for i in range(width)]


def _table(rows: Iterable[tuple[int, str, list[str]]], layout: Layout, faults: dict[int, str]) -> Records:
    """Check rows one by one: drop the empty ones, and refuse those of another width."""
    numbers, records, cells = [], [], []
    for number, record, fields in rows:
        if number in faults or not "".join(fields).strip():
            continue
        if layout.width == 1 and not record.startswith('"'):
            fields = [record]
        spare = len(fields) - layout.width
        if spare < 0 or (spare and "".join(fields[layout.width :]).strip()):
            faults[number] = (
                f"the row has {len(fields)} field{'s' * (len(fields) > 1)}, but the first has {layout.width}. "
                f"Look for a missing or stray {layout.separator_name}."
            )
            continue
        numbers.append(number)
        records.append(record.rsplit(layout.separator, spare)[0] if spare else record)
        cells += fields[: layout.width]
    return Records(numbers, records, _columns(cells, layout.width), faults)


def _regular(block: Block, layout: Layout) -> Records | None:
    """All rows at once, if each is one line of the right width with a first text."""
    lines, separator, cells = block.lines, layout.separator, []
    if block.faults or len(separator) > 1:
        return None
    joined = separator.join(lines)
    if layout.format is Format.csv and '"' in joined:
        try:
            for fields in csv.reader(lines, delimiter=separator, strict=True):
                if len(fields) != layout.width:
                    return None
                cells += fields
        except csv.Error:
            return None
    elif set(map(str.count, lines, repeat(separator))) == {layout.width - 1}:
        cells = joined.split(separator)
    columns = _columns(cells, layout.width)
    if len(cells) != len(lines) * layout.width or not all(map(str.strip, columns[layout.texts[0]])):
        return None
    return Records(range(block.start, block.start + len(lines)), lines, columns)


def _unquoted(block: Block, layout: Layout) -> Records:
    rows = ((number, line, line.split(layout.separator)) for number, line in enumerate(block.lines, block.start))
    return _table(rows, layout, block.faults)


def _whole_lines(block: Block) -> Records:
    numbers = [number for number, line in enumerate(block.lines, block.start) if line.strip()]
    numbers = [number for number in numbers if number not in block.faults] if block.faults else numbers
    lines = [block.lines[number - block.start] for number in numbers]
    return Records(numbers, lines, [lines], block.faults)


def _objects(block: Block, layout: Layout) -> Records:
    names, faults = layout.names or (), block.faults
    keys = [names[i] for i in layout.texts]
    numbers, records, objects = [], [], []
    for number, line in enumerate(map(str.strip, block.lines), block.start):
        if not line or number in faults:
            continue
        if (value := parse_object(line)) is None:
            faults[number] = "the line is not one JSON object. Mend it, or name another --format."
            continue
        for key in keys:
            text = value.get(key)
            if type(text) in (int, float):
                value[key] = as_text(text)
            elif type(text) is not str:
                faults[number] = f"the object has no text under '{key}'. Add one, or name the keys with --columns."
            elif "\\u" in line and _SURROGATE.search(text):
                faults[number] = f"'{key}' holds half of a \\u surrogate pair. Mend or remove it."
        if number not in faults:
            numbers.append(number)
            records.append(line)
            objects.append(value)
    return Records(numbers, records, [[value.get(name) for value in objects] for name in names], faults)


def quoted_record(lines: Sequence[str], start: int, separator: str) -> tuple[list[str] | None, int]:
    """The fields of the CSV record at lines[start], or None if it is malformed, and the index after it.

    An index past len(lines) means that a quote is still open.
    """
    end = start

    def feed() -> Iterator[str]:
        nonlocal end
        size = 0
        while size <= MAX_LINE_BYTES:
            end += 1
            if end > len(lines):
                return
            size += len(lines[end - 1]) + 1
            yield lines[end - 1] + "\n"

    try:
        return next(csv.reader(feed(), delimiter=separator, strict=True), None), end
    except csv.Error:
        return None, end


def _quoted(block: Block, layout: Layout, final: bool) -> tuple[Records, Block]:
    """The CSV records of a block, and the lines of a last one whose quote is still open."""
    lines, rows, index = block.lines, [], 0
    while index < len(lines):
        number, record, end = block.start + index, lines[index], index + 1
        fields: list[str] | None = record.split(layout.separator)
        if '"' in record:
            fields, end = quoted_record(lines, index, layout.separator)
            if end > len(lines) and not final:
                break
        if fields is None:
            block.faults.setdefault(number, _BAD_QUOTE)
            end = index + 1
        elif end == index + 1 or block.faults.keys().isdisjoint(range(number, block.start + end)):
            rows.append((number, "\n".join(lines[index:end]), fields))
        index = end
    rest = block.after(index)
    return _table(rows, layout, {line: why for line, why in block.faults.items() if line < rest.start}), rest


def parse_blocks(blocks: Iterable[Block], layout: Layout) -> Iterator[Records]:
    unclosed = None
    for block in blocks:
        if layout.format is Format.lines:
            yield _whole_lines(block)
        elif layout.format is Format.jsonl:
            yield _objects(block, layout)
        elif not unclosed and (regular := _regular(block, layout)):
            yield regular
        elif layout.format is Format.tsv:
            yield _unquoted(block, layout)
        else:
            records, rest = _quoted(unclosed + block if unclosed else block, layout, final=False)
            unclosed = rest if rest.lines else None
            yield records
    if unclosed:
        yield _quoted(unclosed, layout, final=True)[0]
