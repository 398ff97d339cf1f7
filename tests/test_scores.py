"""The rules that hold for every score. An architecture joins this suite by being registered."""

import random

import numpy as np
import pytest

import simtool
from simtool.architectures import ARCHITECTURES, features_class

KINDS = [(name, languages) for name in ARCHITECTURES for languages in features_class(name).LANGUAGES]
KINDS.remove(("bert", "zh-lo"))  # the tiny encoder has no Lao
MODELS = [(*kind, form) for kind in KINDS for form in ("folder", "export")]
MODELS += [("compact", "zh", "int8"), ("zh", "zh", "built-in"), ("zh-lo", "zh-lo", "built-in")]
CLOSE = 0.00021
SECOND = {"zh": "如何修改密码", "zh-lo": "ຂ້ອຍຢາກແກ້ໄຂລະຫັດ"}


@pytest.fixture(scope="module", params=MODELS, ids="-".join)
def path(request, workshop):
    name, languages, form = request.param
    if form == "built-in":
        return name
    return workshop.model(name, languages) if form == "folder" else workshop.export(name, languages, form == "int8")


@pytest.fixture(scope="module")
def model(path):
    return simtool.load(path, device="cpu", threads=1)


def random_pairs(languages, count, longest=12, seed=0):
    rng = random.Random(seed)
    chinese = [*"怎么我想龘𠮷", "手机", "密码", "修改", "购买", "不", "300", "wifi", "？"]
    other = chinese if languages == "zh" else ["ຂ້ອຍ", "ຢາກ", "ລະຫັດ", "ຊື້", "ນ້ຳ", "ບໍ່", " ", "12"]

    def text(tokens):
        return tokens[0] + "".join(rng.choices(tokens, k=rng.randrange(longest)))

    return [(text(chinese), text(other)) for _ in range(count)]


def test_scores_are_probabilities_and_ignore_the_order(model):
    pairs = random_pairs(model.card.languages, 60)
    scores = model.score(pairs)
    assert all(0 <= score <= 1 and score == round(score, 4) for score in scores)
    assert len(set(scores)) > 1
    assert model.score([(second, first) for first, second in pairs]) == scores


def test_other_rows_and_threads_change_nothing(model, path):
    pairs = random_pairs(model.card.languages, 25) + random_pairs(model.card.languages, 2, longest=120, seed=1)
    together = model.score(pairs)
    assert [model.score([pair])[0] for pair in pairs] == pytest.approx(together, abs=CLOSE)
    assert simtool.load(path, device="cpu", threads=2).score(pairs) == pytest.approx(together, abs=CLOSE)


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_the_export_equals_the_folder(workshop, kind):
    pairs = random_pairs(kind[1], 2100, longest=4) + random_pairs(kind[1], 3, longest=100)
    folder, export = (simtool.load(path, device="cpu") for path in (workshop.model(*kind), workshop.export(*kind)))
    assert export.score(pairs) == pytest.approx(folder.score(pairs), abs=CLOSE)


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_half_is_the_cut_on_dev(workshop, kind):
    rows = [line.split("\t") for line in workshop.rows(kind[1], 1).read_text("utf-8").splitlines()]
    model = simtool.load(workshop.export(*kind))
    right = (np.array(model.score([row[:2] for row in rows])) >= 0.5) == [row[2] == "1" for row in rows]
    assert right.mean() == pytest.approx(model.card.dev["accuracy"], abs=0.01)
    assert right.mean() > 0.6


def test_an_empty_text_scores_zero(model):
    second = SECOND[model.card.languages]
    assert model.score([("", second), ("\u200b", second), (" ", " "), ("你好", "")]) == [0, 0, 0, 0]
    assert model.score([]) == []


def test_odd_texts_get_a_score(model):
    odd = ["？！", "\x00好", "好\ud800", "😀好", "[SEP]好", "\ufffc好", "好\n好", "\u0301好", "▁好"]
    assert all(0 <= score <= 1 for score in model.score([(text, SECOND[model.card.languages]) for text in odd]))


def test_spelling_changes_nothing(model):
    second = SECOND[model.card.languages]
    plain, *others = model.score(
        [(text, second) for text in ("怎么买3个wifi手机", "怎麼買３個ＷｉＦｉ手機", "怎么\u200b买໓个WIFI手机")]
    )
    assert others == pytest.approx([plain, plain], abs=CLOSE)


def test_each_model_keeps_to_its_languages(model):
    if model.card.languages == "zh":
        assert model.score([("註銷 APP", "注销 app")]) == [1]
        with pytest.raises(simtool.SimtoolError, match=r"pair 2: .*--model zh-lo"):
            model.score([("你好", "您好"), ("你好", "ສະບາຍດີ")])
    else:
        assert model.score([("首页", "首页"), ("ນ້ຳ", "ນ້ຳ"), ("ok", "ນ້ຳ")]) == [0, 0, 0]


def test_different_texts_are_never_equal(model):
    if model.card.languages == "zh":
        pairs = [("𠮷𡘙", "龘靐"), ("-5", "5"), ("5%", "5"), ("1.5", "15"), ("10²", "102"), ("C++", "C#")]
        assert max(model.score(pairs)) < 1
    one, other = (model.features.encode([word]) for word in ("𠮷", "龘"))
    row = np.zeros(1, int)
    first, second = (model.features.collate(encoded, row, row) for encoded in (one, other))
    assert any(not np.array_equal(first[name], second[name]) for name in first)


def test_nothing_is_cut_off(model):
    start, second = "怎么修改密码" * 100, SECOND[model.card.languages]
    if model.card.architecture == "bert":
        with pytest.raises(simtool.SimtoolError, match="tokens and this encoder reads 510"):
            model.score([(start, second)])
    else:
        assert "".join(token for token, _ in model.tokens(start + "手机")).endswith("手机")
        assert model.score([(start + "吗", start + "手机" if model.card.languages == "zh" else second)])[0] < 1
    with pytest.raises(simtool.SimtoolError, match="4,097 characters"):
        model.score([("好" * 4097, second)])
    with pytest.raises(simtool.SimtoolError, match="once folded"):
        model.score([("好" + "ﷺ" * 4000, second)])


def test_vectors_have_length_one_and_ignore_the_batch(model):
    if not model.has_vectors:
        with pytest.raises(simtool.SimtoolError, match="no sentence vectors"):
            model.vectors(["你好"])
        return
    vectors = model.vectors(["怎么修改密码", "", "手机" * 50])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 1], abs=1e-4)
    assert model.vectors(["怎么修改密码"])[0] == pytest.approx(vectors[0], abs=CLOSE)
    assert model.vectors([]).shape == (0, vectors.shape[1])


@pytest.mark.parametrize("pairs", [["你好", "您好"], [("你好",)], [("你好", None)], [("a", "b", "c")]])
def test_the_python_api_takes_only_pairs_of_strings(pairs):
    with pytest.raises(simtool.SimtoolError, match="pair 1 is not two strings"):
        simtool.load("zh").score(pairs)
