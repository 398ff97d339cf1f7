"""Folding: the one normaliser, which makes different spellings of the same text equal."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from simtool.text.script import has_lao
from simtool.text.simplified import SIMPLIFIED, TRADITIONAL, UNDECIDED, settle_phrases

FOLD_VERSION = 1

_PLAIN = r" -@\[-~、。《》“”‘’—【】"
_UNUSUAL = re.compile(f"[^{_PLAIN}\u4e00-\u9fff]")
_TRADITIONAL = frozenset(TRADITIONAL + UNDECIDED)
_BLANK_MARKS = re.compile("[\u034f\u115f\u1160\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# A circled number becomes digits only where they cannot be read as part of another number.
_CIRCLED = re.compile(r"[①-⑳](?<![\d①-⑳.,/:-].)(?![\d①-⑳]|[.,/:-][\d①-⑳])")
_PILE = re.compile(r"[^\w\s]{64,}")

_LAO_TONES = "\u0ec8\u0ec9\u0eca\u0ecb"
_LAO_MARKS = f"\u0ebc\u0eb8\u0eb9\u0eb1\u0eb4\u0eb5\u0eb6\u0eb7\u0ebb\u0ecd{_LAO_TONES}\u0ecc"  # in standard order
_LAO_STACK = re.compile(f"[{_LAO_MARKS}](?:[{_LAO_MARKS}]+(?:າ[{_LAO_TONES}]*)?|(?<=\u0ecd)າ[{_LAO_TONES}]*)")
_LAO_LIGATURES = (("ເເ", "ແ"), ("ຫນ", "ໜ"), ("ຫມ", "ໝ"), ("ຫລ", "ຫ\u0ebc"))


class _Characters(dict[int, str]):
    """A table for str.translate that works each character out when it first comes."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = self._fold(chr(code))
        return folded

    def _fold(self, char: str) -> str:
        category = unicodedata.category(char)
        if char.isspace() or category == "Cc":
            return " "
        if category == "Cf" or _BLANK_MARKS.match(char):
            return ""
        if category == "Cs":
            return "\ufffd"
        if category == "Nd":
            return str(int(char))
        if category == "No":  # powers, fractions and circled numbers would merge with the digits beside them
            return char
        parts = "".join(chr(int(code, 16)) for code in unicodedata.decomposition(char).split() if code[0] != "<")
        if not parts or parts[0] == " " or any(map(str.isdecimal, parts)):
            parts = char.casefold()
        return char if parts == char else parts.translate(self)


_CHARACTERS = _Characters(str.maketrans(TRADITIONAL + "−\u0e33", SIMPLIFIED + "-\u0e33"))  # type: ignore[arg-type]


def _sort_marks(match: re.Match[str]) -> str:
    """Put a long pile of combining marks in order, which takes Python's normaliser quadratic time."""
    runs = groupby(match[0], lambda char: unicodedata.combining(char) > 0)
    return "".join(char for _, run in runs for char in sorted(run, key=unicodedata.combining))


@lru_cache(maxsize=1024)
def _order_lao_stack(stack: str) -> str:
    """Each mark over or under a consonant once, in standard order, and ໍ with າ as ຳ."""
    is_am = "\u0ecd" in stack and "າ" in stack
    marks, aa, rest = (stack.replace("\u0ecd", ""), "ຳ", "") if is_am else stack.partition("າ")
    return "".join(mark for mark in _LAO_MARKS if mark in marks) + aa + rest


def _fold_once(text: str) -> str:
    text = text.translate(_CHARACTERS)
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", _PILE.sub(_sort_marks, text))
    if has_lao(text):
        for spelling, ligature in _LAO_LIGATURES:
            text = text.replace(spelling, ligature)
        text = _LAO_STACK.sub(lambda match: _order_lao_stack(match[0]), text)
    return _CIRCLED.sub(lambda match: str(int(unicodedata.numeric(match[0]))), settle_phrases(text))


def fold(text: str) -> str:
    """Fold width, case, Traditional script, invisible characters, digits, Lao spelling variants and white space."""
    text = text.replace("？", "?").replace("，", ",")  # most texts need nothing more
    if _UNUSUAL.search(text) or not _TRADITIONAL.isdisjoint(text):
        text = _fold_once(text)
    return " ".join(text.split()) if " " in text else text


def fold_all(texts: Sequence[str]) -> list[str]:
    return list(map(fold, texts))
