"""Words into smaller units: strokes or pinyin for Chinese; consonants, vowels and tone marks for Lao."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from simtool.errors import SimtoolError
from simtool.formats.streams import name_of
from simtool.formats.wordlists import read_fields
from simtool.text.script import has_lao
from simtool.text.tables import table_lines

LAO_CONSONANTS = (*"ກຂຄງຈສຊຍດຕຖທນບປຜຝພຟມຢຣລວຫອຮ", "ຫງ", "ຫຍ", "ໜ", "ໝ", "ຫຼ", "ຫວ")
# ◌ stands for the consonant.
LAO_VOWELS = (
    *("◌ະ", "◌ັ", "◌າ", "◌ິ", "◌ີ", "◌ຶ", "◌ື", "◌ຸ", "◌ູ", "◌ົ", "◌ໍ", "◌ຳ", "◌ຽ", "◌ົວ", "◌ົວະ"),
    *("ເ◌", "ເ◌ະ", "ເ◌ັ", "ເ◌າະ", "ເ◌ິ", "ເ◌ີ", "ເ◌ົາ", "ເ◌ຍ", "ເ◌ັຍ", "ເ◌ຶອ", "ເ◌ືອ"),
    *("ແ◌", "ແ◌ະ", "ແ◌ັ", "ໂ◌", "ໂ◌ະ", "ໃ◌", "ໄ◌"),
)
LAO_TONES = ("\u0ec8", "\u0ec9", "\u0eca", "\u0ecb")

_TONE = "[\u0ec8-\u0ecb]"
_NO_VOWEL_NEXT = "(?![ະ-ຽ\u0ec8-\u0ecd])"  # or else the letter before begins the next syllable
_LAO_SYLLABLE = re.compile(
    "(?P<before>[ເ-ໄ]?)(?P<consonant>ຫ[ງຍຼວ]|[ກ-ຮໜ-ໟ])"
    "(?P<second>\u0ebc|(?<=[ເ-ໄ][ກຂຄງຈຊຖທລສອຮ])ວ(?=[\u0eb1\u0ec8-\u0ecb]|ງ(?![ະ-ຽ]))|(?<=[ເ-ໄ][ກຄປພບຟຕທດ])ຣ)?"
    f"(?P<above>[\u0eb1\u0eb4-\u0ebb\u0ecd]?)(?P<tone>{_TONE}?)"
    f"(?P<after>າະ|ວະ|[ະາຳຽ]|[ວອຍ]{_NO_VOWEL_NEXT}|)"
)
_VOWELS = frozenset(LAO_VOWELS)


@cache
def _builtin_strokes() -> dict[str, str]:
    return dict(line.split("\t") for line in table_lines("strokes.tsv"))


def read_stroke_table(path: Path) -> dict[str, list[str]]:
    """A `character⇥strokes` file. Each stroke is one character, unless the file puts spaces or commas between names."""
    rows = list(read_fields(path))
    heading = next((at for at, (_, fields) in enumerate(rows[:3]) if len(fields[0]) == 1), 0)
    table = {}
    for number, (char, *fields) in rows[heading:]:
        if len(char) != 1 or len(fields) != 1:
            raise SimtoolError(f"{name_of(path)}, line {number}: each line needs one character, a tab and its strokes.")
        table[char] = re.findall(r"[^\s,，、]+", fields[0])
    if not table:
        raise SimtoolError(
            f"{name_of(path)}: the table is empty. Each line needs one character, a tab and its strokes."
        )
    named = any(len(names) > 1 for names in table.values())
    return table if named else {char: list("".join(run)) for char, run in table.items()}


def strokes(word: str, table: Mapping[str, Sequence[str]] | None = None) -> list[str]:
    """The strokes of each character in writing order. One that the table lacks stays as itself."""
    table = _builtin_strokes() if table is None else table
    return [stroke for char in word for stroke in table.get(char, char)]


def lao_units(word: str) -> list[str]:
    """A folded word in spoken order: consonant, vowel, tone mark, final. A vowel around its consonant is one unit."""
    found: list[str] = []
    at = 0
    while at < len(word):
        syllable = _LAO_SYLLABLE.match(word, at)
        if not syllable:
            found.append(word[at])
            at += 1
            continue
        before, consonant, second, above, tone, after = syllable.groups("")
        at = syllable.end()
        while after and f"{before}◌{above}{after}" not in _VOWELS:  # a final consonant, or a misspelling
            after, at = after[:-1], at - 1
        vowel = f"{before}◌{above}{after}"
        vowels = [vowel] if vowel in _VOWELS else [part for part in (f"{before}◌", f"◌{above}") if part != "◌"]
        found += filter(None, (consonant, second, *vowels, tone))
    return found


def phonemes(word: str) -> list[str]:
    """The pinyin initial, final and tone (1 to 4; 5 is neutral) of each character, as it is read in this word."""
    from pypinyin import Style, lazy_pinyin
    from pypinyin.contrib.tone_convert import to_finals, to_initials

    found = []
    readings = lazy_pinyin(word, Style.TONE3, errors=list, neutral_tone_with_five=True)  # type: ignore[arg-type]
    for char, reading in zip(word, readings, strict=True):
        if reading in {char, f"{char}5"}:
            found.append(char)
        else:
            initial, final = to_initials(reading), to_finals(reading)
            found += [*filter(None, (initial, final) if final else (reading[:-1],)), reading[-1]]
    return found


def units(word: str, table: Mapping[str, Sequence[str]] | None = None) -> list[str]:
    """Lao units for a Lao word, and strokes for any other."""
    return lao_units(word) if has_lao(word) else strokes(word, table)
