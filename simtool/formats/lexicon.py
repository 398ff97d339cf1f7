"""The lexicon file: `word⇥count⇥senses` rows, with ` | ` between senses and spaces between a sense's sememes."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from simtool.errors import SimtoolError
from simtool.formats.streams import name_of
from simtool.formats.wordlists import read_fields

HEADER = ("word", "count", "senses")


class Entry(NamedTuple):
    """A word. Its sense k, counted from 1, has the vector `word#k`."""

    word: str
    count: int  # type: ignore[assignment]
    senses: tuple[tuple[str, ...], ...] = ()


def _header_line(rows: Iterable[tuple[int, list[str]]]) -> int | None:
    """The number of the header's line. A title may stand above it."""
    return next((number for number, fields in islice(rows, 3) if tuple(map(str.lower, fields[:3])) == HEADER), None)


def is_lexicon(path: Path) -> bool:
    """Whether a file has a lexicon's header. A pipe cannot be read twice, so it counts as a plain word list."""
    return path.is_file() and _header_line(read_fields(path)) is not None


def read_lexicon(path: Path, encoding: str | None = None) -> list[Entry]:
    """The entries in file order. The header, the count and the senses may each be left out."""
    rows = list(read_fields(path, encoding))
    header = _header_line(rows) or 0
    entries = []
    for number, fields in rows:
        word, count, senses = (*fields, "", "")[:3]
        if number <= header:
            continue
        if not word or len(fields) > 3 or not re.fullmatch("[0-9]{0,18}", count):
            raise SimtoolError(
                f"{name_of(path)}, line {number}: a lexicon's rows are a word, a whole number and senses, "
                "with tabs between them. Make one with: simtool lexicon"
            )
        sememes = (tuple(sense.split()) for sense in re.split(r"\s\|\s", senses))
        entries.append(Entry(word, int(count or 1), tuple(filter(None, sememes))))
    if not entries:
        raise SimtoolError(f"{name_of(path)}: the lexicon has no words. Make one with: simtool lexicon")
    return entries


def senses_field(entry: Entry) -> str:
    return " | ".join(map(" ".join, entry.senses))


def write_lexicon(entries: Iterable[Entry], stream: TextIO) -> None:
    print(*HEADER, sep="\t", file=stream)
    stream.writelines(f"{entry.word}\t{entry.count}\t{senses_field(entry)}\n" for entry in entries)
