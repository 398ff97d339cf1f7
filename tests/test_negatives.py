import numpy as np
import pytest

from simtool.training.negatives import NegativeSampler


def sampler_of(rows):
    texts = list(dict.fromkeys(text for row in rows for text in row[:2]))
    number = {text: index for index, text in enumerate(texts)}
    first, second = (np.array([number[row[side]] for row in rows], np.int64) for side in (0, 1))
    return texts, NegativeSampler(texts, first, second, np.array([row[2] for row in rows], bool))


def drawn(rows, count, seed=0, **shares):
    texts, sampler = sampler_of(rows)
    sources, seconds = sampler.draw(count, np.random.default_rng(seed), **shares)
    return [(rows[source], texts[second]) for source, second in zip(sources, seconds, strict=True)]


def word(rng, length):
    return "".join(map(chr, rng.integers(0x4E00, 0x9000, length)))


@pytest.mark.parametrize("shares", [{}, {"hard": 1}, {"similar_length": 1}, {"hard": 0.5, "similar_length": 1}])
def test_a_small_set_gives_every_allowed_pair_once(shares):
    rows = [("甲", "乙", 1), ("乙", "丙", 1), ("丁", "戊", 1), ("丁", "丙", 0)]
    pairs = sorted((row[0], text) for row, text in drawn(rows, 10**9, **shares))
    assert pairs == sorted([("甲", "戊"), ("乙", "戊"), ("丁", "乙")])


@pytest.mark.parametrize("rows", [[], [("甲", "乙", 1)], [("甲", "乙", 0)], [("甲", "", 1)]])
def test_nothing_to_draw_from(rows):
    assert drawn(rows, 3, hard=0.5, similar_length=0.5) == []


def test_a_giant_chain_of_matches_still_finds_the_one_outsider():
    rows = [(f"问题{n}", f"问题{n + 1}", 1) for n in range(500)] + [("别的", "其他", 1)]
    pairs = drawn(rows, 1, hard=0.5)
    assert [text for _, text in pairs[:500]] == ["其他"] * 500


def test_each_side_keeps_its_language():
    rows = [(*sorted([f"第{n}句", f"ປະໂຫຍກ {n}"], reverse=n % 2), 1) for n in range(40)]
    pairs = drawn(rows, 3, hard=0.5)
    assert len(pairs) == 120
    assert all(("句" in row[1]) == ("句" in text) for row, text in pairs)


def test_shares_of_near_neighbours_and_similar_lengths():
    rng = np.random.default_rng(1)
    topics = [word(rng, 3) for _ in range(40)]
    rows = [(word(rng, 8), topics[n % 40] + word(rng, rng.integers(2, 40)), 1) for n in range(2000)]

    def share(test, **shares):
        pairs = drawn(rows, 2, **shares)
        assert len(pairs) == 4000
        return np.mean([test(row[1], text) for row, text in pairs])

    def near(partner, text):
        return partner[:3] == text[:3]

    def as_long(partner, text):
        return abs(len(partner) - len(text)) <= 1 + len(partner) / 10

    assert share(near) < 0.05
    assert 0.42 < share(near, hard=0.5) < 0.58
    assert share(as_long) < 0.3
    assert share(as_long, hard=0.5, similar_length=1) > 0.98
