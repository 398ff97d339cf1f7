"""laonlp's dictionary and tagger, read as files, since importing laonlp writes to the home folder."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from simtool.text.fold import fold


class Perceptron(NamedTuple):
    tags: list[str]
    weights: dict[str, dict[str, float]]  # by feature, then by tag
    fixed: dict[str, str]  # the words that have one tag
    spellings: dict[str, str]  # each word that it learned, from its folded form to the spelling it knows best


def _read(name: str) -> str:
    spec = find_spec("laonlp")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'laonlp'", name="laonlp")
    return (Path(spec.origin).parent / "corpus" / name).read_text("utf-8-sig")


@cache
def perceptron() -> Perceptron:
    """The tagger trained on the Yunshan Cup 2020 corpus, the more accurate of laonlp's two."""
    model = json.loads(_read("ptagger_Yunshan-Cup_corpus.json"))
    evidence = {
        feature.removeprefix("i word "): sum(map(abs, weights.values()))
        for feature, weights in model["weights"].items()
        if feature.startswith("i word ")
    }
    spellings = {fold(word): word for word in (*sorted(evidence, key=evidence.__getitem__), *model["tagdict"])}
    return Perceptron(model["classes"], model["weights"], model["tagdict"], spellings)


def known_words() -> list[str]:
    """Folded words. laonlp's other three lists are left out: they hold so many phrases that they segment worse."""
    lines = [line for line in _read("Lao-Dictionary.txt").splitlines() if not line.startswith("#")]
    return [*fold(" ".join(lines)).split(), *perceptron().spellings]
