"""Traditional to Simplified script, by tables made from OpenCC's (tools/simplified_tables.py)."""

import re
from functools import cache

from simtool.text.tables import table_lines

TRADITIONAL, SIMPLIFIED, UNDECIDED = table_lines("simplified-characters.txt")

_UNDECIDED = re.compile(f"[{UNDECIDED}]")
_BYLINE = re.compile(r"著(?!\w)")  # 鲁迅著
_WINDOWS = (((2, 1), (1, 2), (0, 3)), ((1, 1), (0, 2)))  # reach before and from a character; longer phrases first


@cache
def _phrases() -> dict[str, str]:
    return dict(line.split("\t") for line in table_lines("simplified-phrases.tsv"))


def _decide(match: re.Match[str]) -> str:
    phrases, text, at = _phrases(), match.string, match.start()
    for windows in _WINDOWS:
        readings = [
            phrases[phrase][before]
            for before, after in windows
            if before <= at <= len(text) - after and (phrase := text[at - before : at + after]) in phrases
        ]
        if readings:
            return match[0] if match[0] in readings else readings[0]
    return match[0] if _BYLINE.match(text, at) else phrases[match[0]]


def settle_phrases(text: str) -> str:
    """Convert the characters that their neighbours decide (乾净 but 乾隆), in otherwise Simplified text."""
    while (settled := _UNDECIDED.sub(_decide, text)) != text:  # a converted character is a new neighbour
        text = settled
    return text
