import gzip
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import KeyedVectors

from simtool.errors import SimtoolError
from simtool.formats.lexicon import Entry
from simtool.formats.vectors import Vectors, read_vectors
from simtool.words import cooccurrence, kernels
from simtool.words.corpus import END, build_corpus
from simtool.words.embed import embed
from simtool.words.settings import EmbedOptions, Method
from simtool.words.wordsim import judge, read_wordsim

FRUIT = ["香蕉", "橘子", "葡萄", "西瓜", "桃子", "草莓"]
DEVICES = ["电脑", "手机", "平板", "键盘", "鼠标", "屏幕"]
LEXICON = [
    Entry("苹果", 1, (("电脑", "牌子"), ("水果",))),
    *(Entry(word, 1, (("水果",),)) for word in [*FRUIT[:4], "荔枝"]),
    *(Entry(word, 1, (("电脑",),)) for word in DEVICES[:4]),
    Entry("钢琴", 1, (("乐器",),)),
]
CHANCE = random.Random(0)
LINES = [" ".join(CHANCE.choices([*topic, "苹果"], k=5)) for topic in [FRUIT, DEVICES] * 400]
TEXT = "\n".join(LINES) + "\n"


def options(method, **changes):
    return EmbedOptions(**{"method": method, "dim": 16, "epochs": 10, "sample": 0, "threads": 1} | changes)


def train(method, **changes):
    return embed(LINES, options(method, **changes), LEXICON if method == Method.sat else None)


def cosines(vectors, word, others):
    unit = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    return unit[[vectors.words.index(other) for other in others]] @ unit[vectors.words.index(word)]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("method", Method)
def test_words_of_a_topic_come_together(method, threads):
    vectors = train(method, threads=threads)
    assert vectors.words[0] == "苹果" and vectors.matrix.dtype == np.float32
    for own, other in [(FRUIT, DEVICES), (DEVICES, FRUIT)]:
        assert cosines(vectors, own[-1], own).min() > cosines(vectors, own[-1], other).max()


@pytest.mark.parametrize("method", Method)
def test_a_seed_decides_the_result_on_one_thread(method):
    first, again, other = (train(method, epochs=1, seed=seed).matrix for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_sat_separates_senses_and_builds_unseen_words_from_sememes():
    vectors = train(Method.sat)
    for word, own, other in [("苹果#1", DEVICES, FRUIT), ("苹果#2", FRUIT, DEVICES), ("荔枝#1", FRUIT, DEVICES)]:
        assert cosines(vectors, word, own).min() > cosines(vectors, word, other).max()
    assert "荔枝" in vectors.words and not {"草莓#1", "苹果#3", "钢琴"} & set(vectors.words)


def test_a_token_that_looks_like_a_sense_is_not_written_twice():
    vectors = embed(["苹果 苹果#1 香蕉"], options(Method.sat), LEXICON)
    assert vectors.words.count("苹果#1") == 1 and len(vectors.words) == len(vectors.matrix)


def test_corpus_keeps_every_sentence_and_divides_long_ones(tmp_path):
    corpus = build_corpus([*LINES, "", "孤单", "罕见 香蕉 橘子", "香蕉\u3000" * 2500], tmp_path, min_count=2, seed=1)
    spelled = [*(f"{word} " for word in corpus.words), "\n"]
    chunks = list(corpus.chunks(1))
    sentences = "".join(spelled[number] for ids in chunks for number in ids).split(" \n")[:-1]
    assert Counter(sentences) == Counter([*LINES, "香蕉 橘子", *(" ".join(["香蕉"] * n) for n in (1000, 1000, 500))])
    assert len(chunks) > 1 and all(ids[-1] == END for ids in chunks)
    assert corpus.counts.tolist() == sorted(Counter(" ".join(sentences).split()).values(), reverse=True)


def test_counts_summed_on_disk_equal_a_plain_count(tmp_path, monkeypatch):
    monkeypatch.setattr(cooccurrence, "_CHUNK_PAIRS", 3000)
    monkeypatch.setattr(cooccurrence, "_BUCKET_PAIRS", 2000)
    corpus = build_corpus(LINES, tmp_path, min_count=1, seed=1)
    settings = options(Method.glove, window=3, negatives=0, threads=2).settle(corpus.size)
    buckets = cooccurrence.count_cooccurrences(corpus, settings)
    cells = np.concatenate([np.fromfile(bucket, cooccurrence.CELL) for bucket in buckets]).tolist()
    expected = Counter()
    for line in LINES:
        ids = [corpus.words.index(word) for word in line.split()]
        for distance, weight in [(1, 1), (2, 2 / 3), (3, 1 / 3)]:
            for pair in zip(ids, ids[distance:], strict=False):
                expected[min(pair), max(pair)] += weight
    assert len(buckets) > 2 and len(cells) == len(expected)
    assert {(row, column): count for row, column, count in cells} == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("size", "epochs", "window"), [(1000, 50, 10), (5_000_000, 20, 10), (10**9, 5, 5)])
def test_defaults_follow_the_corpus_size(size, epochs, window):
    settings = EmbedOptions().settle(size)
    assert (settings.epochs, settings.window) == (epochs, window)


def test_kernels_compile_where_no_cache_can_be_written():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # numba finds no place for the cache of a function with no file
    assert kernels.kernel(scope["double"])(21) == 42


@pytest.mark.parametrize(
    ("lines", "changes", "lexicon", "message"),
    [
        (["今天天气很好", "明天会下雨"], {}, None, "simtool segment"),
        (["甲 乙"], {"min_count": 2}, None, "--min-count"),
        (LINES, {"negatives": 0}, None, "--negatives"),
        (LINES, {}, LEXICON, "no use for --lexicon"),
        (LINES, {"method": Method.sat}, None, "--hownet"),
        (LINES, {"method": Method.sat}, [Entry("苹果", 1, ())], "--hownet"),
        (["甲 乙"], {"method": Method.sat}, LEXICON, "no word of the corpus has senses"),
        (LINES, {"method": Method.sat, "rate": 1e6}, LEXICON, "diverged"),
    ],
)
def test_refusals(lines, changes, lexicon, message):
    with pytest.raises(SimtoolError, match=message):
        embed(lines, replace(options(Method.cbow), **changes), lexicon)


@pytest.mark.parametrize(
    "content",
    [
        "甲\t乙\t1.5\nCD\t丙\t3\n",
        "# a comment\n# and another\n# Word 1\tWord 2\tMean\n甲\t乙\t1.5\nCD\t丙\t3\n",
        "\ufeffRatings\r\nword1;word2;score\r\n甲;乙;1,5\r\n\r\nCD;丙;3\r\n",
        "甲 乙 １．５\nCD 丙 3",
    ],
)
def test_wordsim_forms(tmp_path, content):
    (path := tmp_path / "sim").write_bytes(content.encode())
    assert read_wordsim(path) == [("甲", "乙", 1.5), ("CD", "丙", 3)]


@pytest.mark.parametrize("row", ["丙\t丁\tn/a", "Total\t\t3", "丙\t丁", "丙\t丁\t1\t2"])
def test_a_bad_wordsim_row_is_named(tmp_path, row):
    (path := tmp_path / "sim").write_bytes(f"甲\t乙\t1\n{row}\n".encode())
    with pytest.raises(SimtoolError, match="line 2"):
        read_wordsim(path)


def test_wordsim_figures():
    vectors = Vectors(["a", "b", "c", "d"], np.array([[1, 0], [9, 1], [1, 1], [0, 1]], np.float32))
    ratings = [("A", "b", 9), ("a", "c", 1), ("a", "d", 2), ("a", "absent", 5)]
    assert str(judge(vectors, ratings)) == "Spearman 0.500; coverage 3 of 4 pairs (75.0%)"
    assert str(judge(vectors, ratings[3:])) == "Spearman undefined; coverage 0 of 1 pairs (0.0%)"


def test_piped_text_gives_a_file_that_gensim_loads(cli, tmp_path):
    (tmp_path / "sim.tsv").write_text("香蕉\t橘子\t9\n香蕉\t电脑\t1\n香蕉\t月亮\t2\n", encoding="utf-8")
    (scratch := tmp_path / "scratch").mkdir()
    text = gzip.compress((TEXT + cli("segment", stdin="iPhone 15 手机\n").stdout).encode("gbk"), mtime=0)
    done = cli("embed", "--dim", 8, "--test", "sim.tsv", stdin=text, cwd=tmp_path, env={"TMPDIR": str(scratch)})
    (tmp_path / "out.vec").write_text(done.stdout, encoding="utf-8")
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / "out.vec"))
    assert set(loaded.index_to_key) == {*FRUIT, *DEVICES, "苹果", "iphone", "15"} and loaded.vector_size == 8
    assert "sim.tsv: Spearman 1.000; coverage 2 of 3 pairs" in done.stderr
    assert not any(scratch.iterdir())


def test_sat_reads_a_lexicon_and_writes_a_file(cli, tmp_path):
    (tmp_path / "lexicon.tsv").write_text("word\tcount\tsenses\n苹果\t9\t电脑 牌子 | 水果\n", encoding="utf-8")
    done = cli("embed", "--method", "sat", "--lexicon", "lexicon.tsv", "--out", "out.vec", stdin=TEXT, cwd=tmp_path)
    assert done.stdout == "" and read_vectors(tmp_path / "out.vec").words[-2:] == ["苹果#1", "苹果#2"]


@pytest.mark.parametrize(
    ("stdin", "out", "message"),
    [
        (b"", "old.vec", "no line with two or more words"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-20], "old.vec", "cut off"),
        (TEXT, "absent/new.vec", "does not exist"),
    ],
    ids=["empty", "cut-off gzip", "no folder"],
)
def test_a_failed_run_leaves_the_earlier_result(cli, tmp_path, stdin, out, message):
    (tmp_path / "old.vec").write_text("earlier")
    assert message in cli("embed", "--out", out, stdin=stdin, cwd=tmp_path, status=2).stderr
    assert len(list(tmp_path.iterdir())) == 1 and (tmp_path / "old.vec").read_text() == "earlier"
