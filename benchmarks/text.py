"""The text filters beside jieba, laonlp, OpenCC and pypinyin, and the accuracy of Lao words and tags."""

import io
import os
import sys
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, cycle, groupby, islice, pairwise
from pathlib import Path

from benchmarks.harness import Bench, call, report
from simtool.formats.options import ReadOptions
from simtool.formats.rows import read_texts
from simtool.text import filters
from simtool.text.fold import fold, fold_all
from simtool.text.lao_tagger import lao_tagger
from simtool.text.segment import Segmenter
from simtool.words.lexicon import build_lexicon

CORPORA = ("book-reviews", "shop-reviews", "weibo", "clue", "talks", "news-titles")  # 20 MB
_EACH_LINE = "import sys, {0}\nfor line in open(sys.argv[1], encoding='utf-8'): print({1})"
_COUNT = (
    "import sys, jieba, collections; print(collections.Counter(jieba.cut(open(sys.argv[1], encoding='utf-8').read())))"
)
_OPENCC = "import sys, opencc; print(opencc.OpenCC('t2s').convert(open(sys.argv[1], encoding='utf-8').read()))"


def _filter(function: Callable[..., None], *args: object, **options: object) -> Callable[[Path], None]:
    return lambda path: function(read_texts([path], ReadOptions()), io.BytesIO(), *args, **options)


def _commands(bench: Bench) -> None:
    lines = [line for name in CORPORA for line in bench.lines(f"zh/text/{name}.txt.gz")]
    pinyin = ("-c", _EACH_LINE.format("pypinyin", "pypinyin.lazy_pinyin(line)"))
    cases = (  # the command, its Python call, the most lines, and its peer
        ("normalize", _filter(filters.normalize_rows), len(lines), "OpenCC", ("-c", _OPENCC)),
        ("segment", _filter(filters.segment_rows, Segmenter()), len(lines), "python -m jieba", ("-m", "jieba", "-q")),
        (
            "segment --pos",
            _filter(filters.segment_rows, Segmenter(), pos=True),
            1000,
            "jieba -p",
            ("-m", "jieba", "-p", "-q"),
        ),
        ("decompose", _filter(filters.decompose_rows), 5000, "pypinyin", pinyin),
        ("decompose --unit phonemes", _filter(filters.decompose_rows, phonemes=True), 5000, "pypinyin", pinyin),
        (
            "lexicon",
            lambda path: build_lexicon(fold_all(path.read_text("utf-8").split("\n"))),
            10_000,
            "counting jieba's words",
            ("-c", _COUNT),
        ),
    )
    for command, function, most, peer, script in cases:
        for count in (1, most // 10, most):
            path = bench.write("text.txt", lines[:count])
            peers = [(peer, count / bench.process(sys.executable, *script, path).seconds)]
            report(f"{command}, lines", count, bench.simtool(*command.split(), path), peers)
            report(f"{command}, Python, lines", count, call(partial(function, path)))


def _spans(words: Iterable[str]) -> set[tuple[int, int]]:
    """Where the words lie, counted so that folding moves none of them."""
    letters = (unicodedata.normalize("NFKD", fold(word)).replace("ແ", "ເເ").replace(" ", "") for word in words)
    return set(pairwise(accumulate(filter(None, map(len, letters)), initial=0)))


def _lao(bench: Bench) -> None:
    os.environ["PYTHAINLP_READ_ONLY"] = "1"
    import laonlp
    from laonlp.corpus import get_path_corpus
    from pythainlp.tag import PerceptronTagger

    blocks = groupby(map(str.split, bench.lines("lo/pos-test.txt.gz")), lambda fields: len(fields) == 2)
    gold = [[(word, tag) for word, tag in block if fold(word)] for filled, block in blocks if filled]
    sentences = [[word for word, _ in sentence] for sentence in gold]
    segmenter, theirs = Segmenter(), PerceptronTagger(get_path_corpus("ptagger_Yunshan-Cup_corpus.json"))

    def f1(cut: Callable[[str], list[str]]) -> float:
        spans = [(_spans(words), _spans(cut("".join(words)))) for words in sentences]
        return 2 * sum(len(right & found) for right, found in spans) / sum(len(a) + len(b) for a, b in spans)

    def accuracy(tag: Callable[[list[str]], list[str]]) -> float:
        right = [true for sentence in gold for _, true in sentence]
        return sum(map(str.__eq__, right, (found for words in sentences for found in tag(words)))) / len(right)

    def their_tags(words: list[str]) -> list[str]:
        return [tag for _, tag in theirs.tag(words)]

    tag_each = partial(laonlp.pos_tag, corpus="yunshan_cup_2020")
    peers = [("laonlp.pos_tag", 20 / call(lambda: list(map(tag_each, sentences[:20]))).seconds)]
    report(
        "Lao tags, Python, sentences",
        len(gold),
        call(lambda: [lao_tagger().tag(fold_all(s)) for s in sentences]),
        peers,
    )
    news = [line.split("\t")[1] for line in bench.lines("lo/news/train.tsv.gz")]
    for count in (1, 1000, 10_000):
        path = bench.write("lao.txt", islice(cycle(news), count))
        report("segment --pos, Lao news sentences", count, bench.simtool("segment", "--pos", path), peers)
    print(
        f"Lao word F1 {f1(lambda text: segmenter.cut(fold(text))):.3f} (laonlp {f1(laonlp.word_tokenize):.3f}); "
        f"tag accuracy on folded gold words {accuracy(lambda words: lao_tagger().tag(fold_all(words))):.3f} "
        f"(laonlp {accuracy(lambda words: their_tags(fold_all(words))):.3f}; "
        f"on the words as written {accuracy(their_tags):.3f})",
        file=sys.stderr,
    )


def run(bench: Bench) -> None:
    _commands(bench)
    _lao(bench)
