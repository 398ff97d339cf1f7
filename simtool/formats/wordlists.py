"""Small tables that users keep by hand or in a spreadsheet: word lists, dictionaries, lexicons."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from simtool.errors import SimtoolError
from simtool.formats.columns import is_header, is_number, plain_name
from simtool.formats.streams import name_of, read_lines

_SAMPLE_LINES = 200
_WORD_NAMES = ("word", "words", "term", "stopword", "stopwords", "词", "词语", "单词", "词汇", "词条", "停用词")
_LANGUAGE_NAMES = ("zh", "lo", "en", "chinese", "lao", "english", "中文", "汉语", "老挝语", "老挝文", "英文", "英语")
_SIDE_NAMES = (*_WORD_NAMES, *_LANGUAGE_NAMES, "word1", "word2", "translation", "synonym", "译文", "翻译", "同义词")
# jieba's `word freq tag`. With no count, an ASCII word takes only a common tag, so that `deep net` stays a phrase.
_JIEBA_TAIL = re.compile(r" ([0-9]+( [a-zA-Z]{1,6})?|n[rstz]?|vn?|eng)$|(?<=[^\x00-\x7f]) [a-z]{1,3}$")


def _separator(sample: Sequence[str]) -> str | None:
    """A tab if any line has one inside, else a comma or a semicolon that most lines have, else None."""
    if any("\t" in line.strip() for line in sample):
        return "\t"
    bare = [re.sub(r'"[^"]*"', "x", line.strip()) for line in sample]
    counts = {mark: sum(bool(re.match(rf"[^{mark}]*\w[^{mark}]*{mark}", line[:200])) for line in bare) for mark in ";,"}
    mark = max(counts, key=counts.__getitem__)
    # In `word a,b,c` the commas are inside a field.
    spaced = sum(bool(re.match(rf"[^\s{mark}]+ +[^\s{mark}]", line)) for line in bare)
    return mark if counts[mark] * 2 >= len(sample) and counts[mark] > spaced else None


def _unquoted(field: str) -> str:
    field = field.strip()
    return field[1:-1].replace('""', '"').strip() if len(field) >= 2 and field[0] == field[-1] == '"' else field


def _cut_lines(path: Path, encoding: str | None) -> Iterator[tuple[int, list[str], str | None]]:
    """Each line's number and fields, and the file's separator. With none, the line is one field."""
    lines = ((number, line) for number, line in enumerate(read_lines(path, encoding), 1) if line.strip())
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and re.fullmatch(r"sep=.", sample[0][1]):  # Excel's hint
        del sample[0]
    separator = _separator([line for _, line in sample])
    for number, line in chain(sample, lines):
        if separator in (",", ";") and '"' in line:
            try:
                fields = next(csv.reader([line], delimiter=separator or ",", skipinitialspace=True))
            except csv.Error as error:
                raise SimtoolError(f"{name_of(path)}, line {number}: {error}. Mend the line.") from None
            fields = [field.strip() for field in fields]
        else:
            fields = [_unquoted(field) for field in (line.split(separator) if separator else [line])]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield number, fields, separator


def read_fields(path: Path, encoding: str | None = None) -> Iterator[tuple[int, list[str]]]:
    """The number and the stripped fields of each line that is not empty, a title or a header included.

    Tabs separate the fields; in a file with none, commas or semicolons; failing those, spaces.
    """
    for number, fields, separator in _cut_lines(path, encoding):
        yield number, fields if separator else [_unquoted(field) for field in re.split(" +", fields[0])]


def read_words(path: Path, encoding: str | None = None) -> list[str]:
    """The word or phrase that starts each line. Counts, tags and a table's header are left out."""
    words: list[str] = []
    column, only_titles = 0, True
    for _, fields, _ in _cut_lines(path, encoding):
        named = [i for i, field in enumerate(fields) if plain_name(field) in _WORD_NAMES]
        if only_titles and len(words) < 3 and named and len(fields) > 1 and not any(map(is_number, fields)):
            words, column = [], named[0]
        elif len(fields) == 1 and not column:
            words.append(_JIEBA_TAIL.sub("", re.sub(" +", " ", fields[0])))
        else:
            words += [field for field in fields[column:] if field][:1]
        only_titles &= len(fields) == 1
    return words


def _names_sides(fields: Sequence[str]) -> bool:
    return all(plain_name(field) in _SIDE_NAMES for field in fields[:2]) or is_header(fields, None, pairs=True)


def read_word_pairs(path: Path, encoding: str | None = None) -> list[tuple[str, str]]:
    """The first two fields of each line of a dictionary. A title and a header are left out."""
    pairs: list[tuple[str, str]] = []
    rows = list(read_fields(path, encoding))
    header = next((i for i, (_, fields) in enumerate(rows[:3]) if len(fields) > 1 and _names_sides(fields)), None)
    if header is not None and all(len(fields) != len(rows[header][1]) for _, fields in rows[:header]):
        del rows[: header + 1]
    elif len(rows) > 1 and len(rows[0][1]) == 1:
        del rows[0]
    for number, fields in rows:
        if len(fields) < 2 or not all(fields[:2]):
            raise SimtoolError(
                f"{name_of(path)}, line {number}: a dictionary needs two words on each line, and this has one. "
                "Put a tab between a word and its translation."
            )
        pairs.append((fields[0], fields[1]))
    return pairs
