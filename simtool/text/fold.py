"""Folding: the one normaliser, which makes different spellings of the same text equal."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from simtool.text.script import LAO, has_lao
from simtool.text.simplified import SIMPLIFIED, TRADITIONAL, UNDECIDED, settle_phrases

FOLD_VERSION = 1

_PLAIN = r" -@\[-~、。《》“”‘’—【】"
_UNUSUAL = re.compile(f"[^{_PLAIN}\u4e00-\u9fff]")
# Only those that _UNUSUAL lets by: a class that goes past U+FFFF is searched range by range.
_TRADITIONAL = re.compile("[" + "".join(char for char in TRADITIONAL + UNDECIDED if char <= "\u9fff") + "]")
_BLANK_MARKS = re.compile("[\u034f\u115f\u1160\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# A circled number becomes digits only where they cannot be read as part of another number.
_CIRCLED = re.compile(r"[①-⑳](?<![\d①-⑳.,/:-].)(?![\d①-⑳]|[.,/:-][\d①-⑳])")
_BESIDE_LAO = re.compile(f"[^{LAO}]+")  # Lao marks have an order of their own
_PILE = re.compile(r"[^\w\s]{64,}")

# The marks over and under a consonant, in standard order: ຼ, vowels, ໍ, tones, ໌.
_LAO_MARKS = "\u0ebc\u0eb8\u0eb9\u0eb1\u0eb4\u0eb5\u0eb6\u0eb7\u0ebb\u0ecd\u0ec8\u0ec9\u0eca\u0ecb\u0ecc"
_LAO_STACK = re.compile(f"[{_LAO_MARKS}]{{2,}}")
_LAO_AM = re.compile("\u0ecd([\u0ec8-\u0ecc]*)າ([\u0ec8-\u0ecc]*)")  # ຳ in two parts, with tones on either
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


def _order_lao_stack(match: re.Match[str]) -> str:
    return "".join(sorted(set(match[0]), key=_LAO_MARKS.index))


def _fold_lao(text: str) -> str:
    for spelling, ligature in _LAO_LIGATURES:
        text = text.replace(spelling, ligature)
    text = _LAO_STACK.sub(_order_lao_stack, text)
    return _LAO_STACK.sub(_order_lao_stack, _LAO_AM.sub(r"\1\2ຳ", text)) if "\u0ecd" in text else text


def _fold_unusual(text: str) -> str:
    text = text.translate(_CHARACTERS)
    if not unicodedata.is_normalized("NFC", text):
        text = _BESIDE_LAO.sub(lambda match: unicodedata.normalize("NFC", _PILE.sub(_sort_marks, match[0])), text)
    if has_lao(text):
        text = _fold_lao(text)
    return _CIRCLED.sub(lambda match: str(int(unicodedata.numeric(match[0]))), settle_phrases(text))


def fold(text: str) -> str:
    """Fold width, case, Traditional script, invisible characters, digits, Lao spelling variants and white space."""
    text = text.replace("？", "?").replace("，", ",")  # most texts need nothing more
    if _UNUSUAL.search(text) or _TRADITIONAL.search(text):
        text = _fold_unusual(text)
    return " ".join(text.split()) if " " in text else text


def fold_all(texts: Sequence[str]) -> list[str]:
    return list(map(fold, texts))
