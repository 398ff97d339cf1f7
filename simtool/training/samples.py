"""Pairs to try an export on. A model keeps none of its users' texts, so they are made from its vocabulary."""

import numpy as np

from simtool.scoring.scorer import Scorer
from simtool.text.script import language

_FALLBACK = {"zh": list("我你的是不在有要了吗怎么天钱手机到给和"), "lo": ["ຂ້ອຍ", "ເຈົ້າ", "ໄປ", "ບໍ່", "ກິນ", "ນ້ຳ", "ມື້"]}
_STRANGERS = ["300", "12.5", "wifi", "龘", "?"]


def made_up_pairs(scorer: Scorer, count: int, longest: int, rng: np.random.Generator) -> list[tuple[str, str]]:
    """Pairs of up to `longest` tokens a side. Frequent tokens come more often, and Chinese sides share some."""
    known = [token for table in scorer.features.tables().values() for token in table]
    tokens = {code: [token for token in known if language(token) == code] or _FALLBACK[code] for code in _FALLBACK}

    def draw(code: str, length: int) -> list[str]:
        ranks = (len(tokens[code]) + 1) ** rng.random(length)  # Zipf's law
        drawn = [tokens[code][int(rank) - 1] for rank in ranks]
        return drawn[:1] + [str(rng.choice(_STRANGERS)) if rng.random() < 0.03 else token for token in drawn[1:]]

    pairs = []
    for first_length, second_length in rng.integers(1, longest + 1, (count, 2)).tolist():
        first = draw("zh", first_length)
        if scorer.card.languages == "zh":
            start = rng.integers(first_length + 1)
            second = [*first[:start], *draw("zh", 1 + second_length // 4), *first[start + rng.integers(3) :]]
        else:
            second = draw("lo", second_length)
        pairs.append(("".join(first), "".join(second)))
    return pairs
