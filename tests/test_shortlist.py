"""The shortlist, its saved form, and the logic of dedupe, on vectors and scores that are known."""

from types import SimpleNamespace

import numpy as np
import pytest

import simtool
from simtool.formats import index as index_format
from simtool.matching import twins
from simtool.matching.dedupe import find_duplicates
from simtool.matching.index import open_shortlist
from simtool.matching.mine import margin_pairs, one_to_one
from simtool.matching.search import Searcher, merit
from simtool.matching.shortlist import Shortlist, exact_nearest, rounded


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def clustered(count, seed=0):
    rng = np.random.default_rng(seed)
    return rounded(unit(rng.normal(size=(50, 32))[rng.integers(50, size=count)] + 0.3 * rng.normal(size=(count, 32))))


def text_at(place):
    return "点" + chr(0xE000 + place)


class Line:
    """A model for texts that stand for places on a line: they match when they are at most `reach` apart."""

    name = fingerprint = "line"
    card = SimpleNamespace(languages="zh")
    has_vectors = True

    def __init__(self, reach=3):
        self.reach, self.judged, self.embedded = reach, 0, 0

    def places(self, texts):
        return np.array([ord(text[1]) - 0xE000 if text else 0 for text in texts])

    def vectors(self, texts):
        self.embedded += len(texts)
        angles = self.places(texts)[:, None] * np.geomspace(0.002, 0.3, 16)
        return unit(np.hstack([np.cos(angles), np.sin(angles)]))

    def judge(self, first, second):
        self.judged += len(first)
        apart = np.abs(self.places(first) - self.places(second))
        return np.where(apart <= self.reach, 0.99 - apart / 1e4, 0.85), {}


def test_exact_nearest_is_a_stable_sort():
    vectors = clustered(300)[np.random.default_rng(0).integers(300, size=3000)]
    expected = (-vectors[:400].astype(int) @ vectors.T.astype(int)).argsort(axis=1, kind="stable")[:, :20]
    for threads in (1, 3):
        assert (exact_nearest(vectors[:400], vectors, 20, threads).rows == expected).all()


def test_exact_nearest_pads_what_is_missing():
    vectors = rounded(np.eye(3))
    found = exact_nearest(vectors, vectors, 2, 1, ends=np.arange(3))
    assert found.rows.tolist() == [[-1, -1], [0, -1], [0, 1]]
    assert found.cosines[1].tolist() == [0, -np.inf]


def test_the_approximate_index_finds_the_nearest_whatever_the_threads_and_batches():
    vectors, results = clustered(12_200), []
    queries, vectors = vectors[:200], vectors[200:]
    for threads in (1, 2):
        shortlist = Shortlist(vectors[:100], 4, threads)
        for part in np.split(vectors[100:], 7):
            shortlist.add(part)
        assert shortlist.cells is not None
        results.append(shortlist.nearest(queries, 5).rows)
    assert (results[0] == results[1]).all()
    assert sorted(shortlist.nearest(queries[:1], len(vectors)).rows[0]) == list(range(len(vectors)))
    assert (results[0] == np.vstack([shortlist.nearest(query[None], 5).rows for query in queries])).all()
    assert (results[0] == exact_nearest(queries, vectors, 5, 1).rows).mean() > 0.98


@pytest.mark.parametrize("size", [10, 3000])
def test_a_saved_index_is_used_only_while_it_is_right(tmp_path, monkeypatch, size):
    path, texts, model = tmp_path / "index", list(map(text_at, range(size))), Line()

    def built_anew():
        before = model.embedded
        found = open_shortlist(texts, model, path, 2, 1).nearest(rounded(Line().vectors(texts[:9])), 1)
        assert found.rows.ravel().tolist() == list(range(9))
        return model.embedded > before

    assert [built_anew(), built_anew()] == [True, False]
    texts.reverse()
    assert [built_anew(), built_anew()] == [True, False]
    model.fingerprint = "other"
    assert built_anew()
    path.write_bytes(path.read_bytes()[:-1] + b"\x55")
    assert built_anew()
    monkeypatch.setattr(index_format, "FORMAT_VERSION", 2)
    assert built_anew()


def test_search_judges_more_only_while_candidates_contend():
    corpus, model = list(map(text_at, range(0, 4000, 2))), Line()
    [hits] = Searcher(corpus, model, nearness=0).search([text_at(1001)], top=5, threshold=0.9)
    assert sorted(hit.row for hit in hits) == [499, 500, 501, 502]
    for nearness, judged in ((0, 32), (20, 8)):  # with nearness, only 8 are near enough to win
        model.judged = 0
        assert Searcher(corpus, model, nearness=nearness).search([text_at(1001)])[0][0].row in (500, 501)
        assert model.judged == judged


@pytest.mark.parametrize("seed", range(10))
def test_search_skips_only_candidates_that_cannot_win(seed):
    rng, model = np.random.default_rng(seed), Line()
    table = rng.random((20, 300)).round(4)
    judged = []

    def judge(first, second):
        judged.extend(first)
        return table[model.places(first), model.places(second)], {}

    model.judge = judge
    corpus, queries = list(map(text_at, range(20, 300))), list(map(text_at, range(20)))
    top, threshold, nearness = rng.integers(1, 6), rng.random(), rng.choice([20, 50])
    found = Searcher(corpus, model, candidates=280, nearness=nearness).search(queries, top, threshold)
    cosines = rounded(model.vectors(queries)).astype(float) @ rounded(model.vectors(corpus)).T / 127**2
    for hits, scores, merits in zip(found, table[:, 20:], merit(table[:, 20:], cosines, nearness), strict=True):
        best = [row for row in np.argsort(-merits) if scores[row] >= threshold][:top]
        assert {hit.row for hit in hits} == set(best)
    assert len(judged) < len(queries) * len(corpus)


def row_by_row(places, reach):
    kept = {}
    for row, place in enumerate(places):
        if all(abs(place - other) > reach for other in kept):
            kept[place] = row
    return sorted(set(range(len(places))) - set(kept.values()))


@pytest.mark.parametrize("order", ["chain", "shuffled", "dense"])
def test_dedupe_is_going_row_by_row_in_any_batches(monkeypatch, order):
    monkeypatch.setattr(twins, "_BLOCK", 128)
    rng = np.random.default_rng(0)
    places = {"chain": np.arange(600), "shuffled": rng.integers(1500, size=600), "dense": rng.integers(200, size=600)}
    places = places[order].tolist()
    texts = list(map(text_at, places))
    found = find_duplicates(texts, Line(), 0.9)
    assert [duplicate.row for duplicate in found] == row_by_row(places, 3)
    assert not {duplicate.twin for duplicate in found} & {duplicate.row for duplicate in found}
    assert all(twin < row and abs(places[row] - places[twin]) <= 3 for row, twin, _ in found)
    for size in (1, 37):
        fed = twins.Twins(Line(), 0.9)
        verdicts = np.concatenate([fed.check([texts[start : start + size]])[0] for start in range(0, 600, size)])
        assert [(row, twin) for row, twin in enumerate(verdicts) if twin >= 0] == [pair[:2] for pair in found]


@pytest.mark.parametrize("seed", range(20))
def test_dedupe_keeps_its_promises_when_vectors_mislead(monkeypatch, seed):
    monkeypatch.setattr(twins, "_BLOCK", 6)
    rng, model = np.random.default_rng(seed), Line(reach=8)
    vectors = unit(1 + rng.random((60, 4)))
    model.vectors = lambda texts: vectors[model.places(texts)]
    places = rng.integers(60, size=80).tolist()
    texts = list(map(text_at, places))
    found = find_duplicates(texts, model, 0.9)
    assert not {duplicate.twin for duplicate in found} & {duplicate.row for duplicate in found}
    assert all(twin < row and abs(places[row] - places[twin]) <= 8 for row, twin, _ in found)
    fed = twins.Twins(model, 0.9)
    verdicts = [fed.check([[text]])[0][0] for text in texts]
    assert [(row, twin) for row, twin in enumerate(verdicts) if twin >= 0] == [pair[:2] for pair in found]


def test_one_huge_cluster_takes_about_one_judgement_a_row(monkeypatch):
    monkeypatch.setattr(twins, "_BLOCK", 256)
    model = Line()
    found = find_duplicates([f"{text_at(0)}{chr(0xE000 + row)}" for row in range(5000)] * 2, model, 0.9)
    assert {duplicate.twin for duplicate in found} == {0} and len(found) == 9999
    assert model.judged < 5500 and model.embedded == 5000


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("可以借5000元吗", "可以借8000元吗", False),
        ("可以借5000元吗", "可以借五千元吗", True),
        ("从3楼搬到5楼", "从5楼搬到3楼", False),
        ("为什么能收到验证码", "为什么不能收到验证码", False),
        ("能不能提前还款", "能提前还款吗", True),
        ("", "", False),
    ],
)
def test_numbers_and_negations_keep_texts_apart_at_any_threshold(first, second, same):
    assert bool(find_duplicates([first, second], simtool.load("zh"), 0)) is same


def test_a_judge_without_vectors_is_shortlisted_by_the_built_in():
    judge = Line(reach=0)
    judge.has_vectors = False  # so it matches the texts that have the same second character
    texts = ["怎么查询账户的余额", "怎样查询账户的余额", "怎么查询账户余额"]
    assert find_duplicates(texts, judge, 0.9) == [(2, 0, 0.99)]
    assert Searcher(texts[:2], judge).search(["怎样查余额"], threshold=0.9) == [[(1, 0.99)]]
    assert judge.embedded == 0


def test_against_compares_with_the_other_texts_only():
    texts, others = list(map(text_at, [10, 11, 50, 99])), list(map(text_at, [52, 53, 99]))
    assert [found[:2] for found in find_duplicates(texts, Line(), 0.9, against=others)] == [(2, 0), (3, 2)]


def test_a_margin_is_a_cosine_over_the_usual_one():
    a, b, margins = margin_pairs(rounded(np.eye(4)), rounded(np.eye(4)[::-1]), 1)
    chosen = one_to_one(a, b, margins)
    assert (a[chosen].tolist(), b[chosen].tolist(), margins[chosen].tolist()) == ([0, 1, 2, 3], [3, 2, 1, 0], [4] * 4)
