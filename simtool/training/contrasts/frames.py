"""Rewrites by sentence frame. builtin/frames.txt holds them and describes their notation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from random import Random

from simtool.training.contrasts.sentence import Sentence
from simtool.training.contrasts.tables import entries

_REACH = 24  # the most that * and + repeat, which keeps the time linear in a text's length
_ANYWHERE = "*"
_PIECE = re.compile(r"\(\?(?:<?[=!]|:)|\{[0-9,]+\}\+?|\[[^]]+\]|<[A-Z]+>|\\.|.")
_NOTATION = {
    ".": "(?:[^Pp].)",
    "_": "(?:..)",
    "^": "(?:^|(?<=P.))",
    "$": "(?=P|$)",
    "`": "^",
    "'": "(?=(?:P.)*+$)",
    "~": "(?![a-z])",
    "%": "(?:.(?P<same>.))",
    "&": "(?:.(?P=same))",
    "*": f"{{0,{_REACH}}}",
    "+": f"{{1,{_REACH}}}",
}


def _translate(piece: re.Match[str]) -> str:
    """A piece of a frame as a pattern over `Sentence.marked`, where each character takes two places."""
    text = piece[0]
    if text in _NOTATION:
        return _NOTATION[text]
    if text[0] in "(){|?":
        return text
    if (tags := text.strip("<>")).isascii() and tags.isalpha() and tags.isupper():
        return f"(?:[{tags}].(?:[{tags.lower()}].)*+)"
    return f"(?:.{text})"


class _Frame:
    def __init__(self, notation: str, rewrites: list[str]) -> None:
        self._notation, self.rewrites = notation, rewrites

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"(?=[A-Z])(?:{_PIECE.sub(_translate, self._notation)})(?![a-z])")


@cache
def _frames() -> dict[str, dict[str, list[_Frame]]]:
    """By kind, and then by a character that a text must hold for the frame to be tried."""
    kinds: dict[str, dict[str, list[_Frame]]] = {}
    names: dict[str, str] = {}
    for line in entries("frames.txt"):
        if line.startswith("["):
            kind = kinds[line.strip("[]")] = defaultdict(list)
            continue
        head, notation, *rewrites = line.split()
        notation = re.sub("@[a-z]+", lambda name: names[name[0]], notation)
        if head.startswith("@"):
            names[head] = f"(?:{notation})"
            continue
        frame = _Frame(notation, [rewrite.strip("-") for rewrite in rewrites])
        for character in head:
            kind[character].append(frame)
    return kinds


def rewrites(kind: str, sentence: Sentence, rng: Random) -> Iterator[tuple[int, int, str]]:
    """In random order, for each frame that fits: where it starts and ends, and what to write there."""
    text, index = sentence.text, _frames()[kind]
    frames = list({frame: None for character in _ANYWHERE + text if character in index for frame in index[character]})
    frames.sort(key=lambda _: rng.random())
    for frame in frames:
        if frame.pattern.search(sentence.marked):
            match = rng.choice(list(frame.pattern.finditer(sentence.marked)))
            groups = [text[start // 2 : end // 2] for start, end in map(match.span, range(match.re.groups + 1))]
            if (new := rng.choice(frame.rewrites).format(*groups)) != groups[0]:
                yield match.start() // 2, match.end() // 2, new


def rewrite(kind: str, sentence: Sentence, rng: Random) -> str | None:
    return next((sentence.replaced(*edit) for edit in rewrites(kind, sentence, rng)), None)
