"""Synonym files: a Cilin thesaurus, or a list with a word and its synonyms on each line."""

import re
from collections import Counter
from pathlib import Path

from simtool.errors import SimtoolError
from simtool.formats.columns import is_number, plain_name
from simtool.formats.streams import name_of
from simtool.formats.wordlists import read_fields

# After the code, = marks synonyms, # related words and @ a word by itself.
_CILIN = re.compile(r"[a-l][a-z][0-9]{2}[a-z][0-9]{2} ?([=#@])(.*)", re.IGNORECASE | re.DOTALL)
_COLUMN_NAME = re.compile(r"(words?|terms?|synonyms?|source|target|词|词语|单词|原词|同义词|近义词)[0-9ab]?")
_MOST_TITLES = 3


def _from_cilin(lines: list[tuple[int, re.Match[str] | None]], name: str) -> list[list[str]]:
    groups = []
    for number, line in lines:
        if not line:
            raise SimtoolError(f"{name}, line {number}: a line of Cilin starts with a code such as Aa01A01=. Mend it.")
        if line[1] == "=":
            groups.append(line[2].split())
    # Nothing tells which sense a text means, so only the words that have one are safe to replace or to write.
    senses = Counter(word for _, line in lines if line for word in set(line[2].split()))
    return [[word for word in group if senses[word] == 1] for group in groups]


def _from_list(rows: list[tuple[int, list[str]]], name: str) -> list[list[str]]:
    for index, (_, fields) in enumerate(rows[: _MOST_TITLES + 1]):
        named = {place for place, field in enumerate(fields) if _COLUMN_NAME.fullmatch(plain_name(field))}
        if len(named) > 1:
            others = set(range(len(fields))) - named
            rows = [
                (n, [word for place, word in enumerate(row) if place not in others]) for n, row in rows[index + 1 :]
            ]
            break
    groups = [[word for word in fields if word and not is_number(word)] for _, fields in rows]
    for (number, _), group in zip(rows, groups, strict=True):
        if len(group) < 2:
            raise SimtoolError(
                f"{name}, line {number}: a line needs a word and its synonym. Put a tab between them, "
                "or delete the line if it is a title."
            )
    return groups


def read_synonyms(path: Path, encoding: str | None = None) -> list[list[str]]:
    """Groups of words that mean the same. Of Cilin's words, those with several senses are left out."""
    rows = list(read_fields(path, encoding))
    coded = [(number, _CILIN.match(" ".join(fields))) for number, fields in rows]
    start = next((index for index, (_, line) in enumerate(coded[: _MOST_TITLES + 1]) if line), None)
    groups = _from_list(rows, name_of(path)) if start is None else _from_cilin(coded[start:], name_of(path))
    if not (groups := [group for group in groups if len(group) > 1]):
        raise SimtoolError(f"{name_of(path)} holds no synonyms. Give a Cilin file, or a word and its synonym a line.")
    return groups
