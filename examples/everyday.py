"""Prints everyday sentences that allow the contrasts which real text seldom does: roles, numbers, opposites.

Usage: python examples/everyday.py COUNT | simtool augment --contrasts --copies 4

The model-written templates are in everyday.txt, after the parts (@…) that they share. In a template, {北京} is any
word of that word's class, (a|b) is a choice, # is a number and ## a large one.
"""

import re
import sys
from pathlib import Path
from random import Random

from simtool.text.numbers import spell
from simtool.training.contrasts.tables import entities

_parts, TEMPLATES = map(str.split, Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n\n"))
PARTS = dict(line.split("=") for line in _parts)
_SLOT = re.compile(r"\{([^{}]+)\}|\(([^()]*)\)|(##?)")


def sentence(rng: Random) -> str:
    used: list[str] = []

    def fill(slot: re.Match[str]) -> str:
        word, choices, number = slot.groups()
        if word:
            used.append(rng.choice([one for one in (word, *entities().others[word]) if one not in used]))
            return used[-1]
        if choices is not None:
            return rng.choice(choices.split("|"))
        value = rng.choice([rng.randint(2, 9), rng.randint(2, 9), rng.randint(2, 30)])
        value *= rng.choice([10, 100, 100, 1000]) if number == "##" else 1
        return str(value) if rng.random() < 0.5 else "两" if value == 2 else spell(value)

    text = re.sub("@.", lambda part: PARTS[part[0]], rng.choice(TEMPLATES))
    while _SLOT.search(text):
        text = _SLOT.sub(fill, text)
    return text


if __name__ == "__main__":
    generator = Random(0)
    print(*dict.fromkeys(sentence(generator) for _ in range(int(sys.argv[1]))), sep="\n")
