"""The word tables behind the contrasts. Each file's first lines describe its format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from simtool.text.tables import table_lines

Replacements = dict[str, list[str]]


def entries(name: str) -> Iterator[str]:
    return (line for line in table_lines(name) if line and not line.startswith("#"))


def _link(table: Replacements, sources: Iterable[str], targets: Iterable[str]) -> None:
    written = [word.lstrip(">") for word in targets if word[0] != "<"]
    for source in sources:
        if source[0] != ">":
            word = source.lstrip("<")
            if others := [other for other in written if other != word]:
                table.setdefault(word, []).extend(others)


@dataclass(frozen=True)
class Entities:
    sorts: dict[str, str]  # person, place, time, thing or other
    classes: dict[str, set[int]]
    others: Replacements
    aliases: Replacements


@cache
def entities() -> Entities:
    found = Entities({}, defaultdict(set), {}, {})
    for number, line in enumerate(entries("entities.txt")):
        sort, *items = line.split()
        members = [item.split("/") for item in items]
        for names in members:
            _link(found.aliases, names, names)
            _link(found.others, names, (other[0] for other in members if other is not names))
            for name in names:
                if name[0] != ">":
                    found.sorts.setdefault(name.lstrip("<"), sort.rstrip(":"))
                    found.classes[name.lstrip("<")].add(number)
    return found


@cache
def opposites() -> Replacements:
    table: Replacements = {}
    for line in entries("opposites.txt"):
        pairs, _, frames = line.partition(":")
        for pair in pairs.split(","):
            for frame in frames.split() or ["_"]:
                one, other = ([frame.replace("_", word) for word in side.split("/")] for side in pair.split())
                _link(table, one, other)
                _link(table, other, one)
    return table


@cache
def equivalents() -> Replacements:
    table = {word: list(others) for word, others in entities().aliases.items()}
    for line in entries("equivalents.txt"):
        for group in line.split(","):
            _link(table, group.split(), group.split())
    return table
