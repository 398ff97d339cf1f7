"""Removing symbols and garbled characters from folded text."""

import re
import unicodedata

from simtool.text.fold import fold

# What a wrong decoding leaves behind, and the characters for private use.
_GARBLED = re.compile("(?:锟斤拷|锘[匡縖]|烫{3,}|屯{3,}|ï»¿|[\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff])+")
# The first group holds the signs that are part of a number or a name: -5, 1.5, 1,000, 5%, 3:30, c++, c#.
_SYMBOLS = re.compile(r"((?<![0-9a-z])-(?=[0-9])|(?<=[0-9])(?:[-.,:/](?=[0-9])|[%‰])|(?<=[a-z])(?:\+\+|#))|[^\w\s]|_")
# A gap stays only where closing it would join two numbers or Latin words.
_NEEDLESS_GAP = re.compile(r"(?<![0-9a-z%+#])\0|\0(?![0-9a-z-])")


def _close_gaps(text: str) -> str:
    return fold(_NEEDLESS_GAP.sub("", re.sub("\0+", "\0", text)))


def _gap_for_symbol(match: re.Match[str]) -> str:
    return match[0] if match[1] or unicodedata.category(match[0])[0] == "M" else "\0"


def drop_garbled(folded: str) -> str:
    return _close_gaps(_GARBLED.sub("\0", folded))


def drop_symbols(folded: str) -> str:
    """Remove punctuation, symbols and emoji. Numbers keep their value, and Lao its marks."""
    return _close_gaps(_SYMBOLS.sub(_gap_for_symbol, folded))
