"""search, dedupe, mine and explain, through the command line."""

import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import simtool
from simtool.matching.explain import explain
from simtool.matching.mine import find_translations
from simtool.matching.search import Searcher

EXAMPLES = Path(__file__).parent.parent / "examples"
FAQ = EXAMPLES / "faq.tsv"
ENTRIES = [line.split("\t") for line in FAQ.read_text().splitlines()[1:]]
QUESTIONS = (EXAMPLES / "questions.txt").read_text().splitlines()
ZH, LO = ((EXAMPLES / f"sentences-{side}.txt").read_text().splitlines() for side in ("zh", "lo"))


@pytest.fixture(scope="module")
def zh():
    return simtool.load("zh")


def table(text):
    return [line.split("\t") for line in text.split("\n")[:-1]]


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def line_by_line(args, lines):
    """The answer to each line, read before the next is written."""
    command = [sys.executable, "-m", "simtool", *map(str, args)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        answers = []
        for line in lines:
            print(line, file=process.stdin, flush=True)
            answers.append(process.stdout.readline())
    assert process.returncode == 0
    return "".join(answers)


def test_search_gives_whole_rows_or_the_no_match_row(cli):
    done = cli("search", FAQ, stdin="忘記密碼了怎麼辦\n今天天气\n转账多久可以到账\n")
    equal, none, near = table(done.stdout)
    assert equal == ["忘記密碼了怎麼辦", *ENTRIES[0], "1.0000"]
    assert none == ["今天天气", "", "", "", ""]
    assert near[:4] == ["转账多久可以到账", *ENTRIES[3]]
    assert done.stderr == ""


def test_search_answers_an_open_pipe_as_it_answers_a_file(cli):
    assert line_by_line(["search", FAQ], QUESTIONS) == cli("search", FAQ, EXAMPLES / "questions.txt").stdout


def test_search_in_a_small_corpus_is_scoring_every_pair(zh):
    corpus = [entry[1] for entry in ENTRIES] * 2
    for query, hits in zip(QUESTIONS, Searcher(corpus, zh, nearness=0).search(QUESTIONS, 5, 0), strict=True):
        scores = zh.score((query, text) for text in corpus)
        assert [hit.score for hit in hits] == pytest.approx(sorted(scores, reverse=True)[:5], abs=0.0002)
        assert [hit.score for hit in hits] == pytest.approx([scores[hit.row] for hit in hits], abs=0.0002)
        assert len({hit.row for hit in hits}) == 5


def test_nearness_chooses_by_vector_and_lists_by_score(zh):
    corpus = [entry[1] for entry in ENTRIES]
    [hits] = Searcher(corpus, zh, nearness=1e6).search(["短信提醒"], 4, 0)
    cosines = zh.vectors(corpus) @ zh.vectors(["短信提醒"])[0]
    assert cosines[[hit.row for hit in hits]].min() > np.sort(cosines)[-4] - 0.03
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [hit.score for hit in hits] == pytest.approx(zh.score(("短信提醒", corpus[h.row]) for h in hits), abs=0.0002)


def test_search_finds_an_equal_text_among_look_alikes(zh):
    corpus = [f"订单{number}还没有发货" for number in range(20_000)]
    assert Searcher(corpus, zh, candidates=2).search(["订单19999还没有发货"]) == [[(19_999, 1.0)]]


def test_search_keeps_a_multi_line_answer_on_one_line(cli, tmp_path):
    faq = write(
        tmp_path / "faq.csv", '常见问题\r\n编号,问题,答案\r\n7,怎么退款,"第一步\r\n第二步\t完成"\r\n', "gb18030"
    )
    assert table(cli("search", faq, stdin="id\tquery\nq1\t怎么退款\n").stdout) == [
        ["id", "query", "编号", "问题", "答案", "score"],
        ["q1", "怎么退款", "7", "怎么退款", "第一步\\n第二步\\t完成", "1.0000"],
    ]
    done = cli("search", faq, stdin='{"text": "怎么退款", "score": 3}\n{"text": "今天天气"}\n')
    match = {"编号": "7", "问题": "怎么退款", "答案": "第一步\n第二步\t完成"}
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"text": "怎么退款", "score": 3, "match": match, "score_2": 1},
        {"text": "今天天气", "match": None, "score": None},
    ]


def test_search_asks_which_column_is_the_text(cli, tmp_path):
    faq = write(tmp_path / "faq.tsv", "怎么退款\t在订单页申请\n")
    assert "--corpus-column 1" in cli("search", faq, stdin="怎么退款\n", status=2).stderr
    assert "--query-column" in cli("search", FAQ, "--query-column", "x", stdin="怎么退款\n", status=2).stderr
    done = cli("search", faq, "--corpus-column", 1, "--query-column", 2, stdin="张三\t怎么退款\n")
    assert done.stdout == "张三\t怎么退款\t怎么退款\t在订单页申请\t1.0000\n"


def test_search_treats_a_lao_query_as_malformed(cli):
    queries = "怎么注销账户\nສະບາຍດີ\n怎么注销账户\n"
    stopped = cli("search", FAQ, stdin=queries, status=2)
    assert len(table(stopped.stdout)) == 1
    assert "line 2" in stopped.stderr and "zh-lo" in stopped.stderr
    assert len(table(cli("search", FAQ, "--on-error", "skip", stdin=queries).stdout)) == 2


def test_an_index_is_reused_until_it_is_stale(cli, tmp_path):
    corpus, index = write(tmp_path / "faq.txt", "怎么退款\n怎么注销账户\n"), tmp_path / "faq.index"
    assert cli("search", corpus, "--index", index).stdout == ""
    made = index.stat().st_ino
    assert cli("search", corpus, "--index", index, stdin="怎么退款\n").stderr == ""
    assert index.stat().st_ino == made
    write(corpus, "怎么注销账户\n怎么退货\n")
    done = cli("search", corpus, "--index", index, stdin="怎么退货\n")
    assert done.stdout == "怎么退货\t怎么退货\t1.0000\n"
    assert "again" in done.stderr
    assert "not a simtool index" in cli("search", corpus, "--index", corpus, status=2).stderr
    assert corpus.read_text() == "怎么注销账户\n怎么退货\n"


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("", ""),
        ("为什么可以借5000,但是申请不成功\n", "为什么可以借5000,但是申请不成功\n"),
        ("怎么还款\n" * 3 + "怎麼還款\n", "怎么还款\n"),
        ("今天天气\n怎么还款\nHello\nhello\nhello!\n", "今天天气\n怎么还款\nHello\nhello!\n"),
        ("zh,lo\n水,ນ້ຳ\n水,ນໍ້າ\n水,ນ້ຳໆ\n火车,ນ້ຳ\n", "zh,lo\n水,ນ້ຳ\n水,ນ້ຳໆ\n火车,ນ້ຳ\n"),
    ],
)
def test_dedupe_keeps_the_first_of_each(cli, given, kept):
    done = cli("dedupe", stdin=given)
    assert (done.stdout, done.stderr) == (kept, "")


def test_dedupe_lists_what_it_drops(cli, tmp_path):
    rows = "id\tquestion\n1\t怎么查询账户余额\n2\t今天天气\n3\t怎么查询账户余额？\n4\t今天天氣\n"
    done = cli("dedupe", "--threshold", 0.6, "--dropped", tmp_path / "out.tsv", stdin=rows)
    assert done.stdout == "id\tquestion\n1\t怎么查询账户余额\n2\t今天天气\n"
    header, near, equal = table((tmp_path / "out.tsv").read_text())
    assert header == ["id", "question", "id_2", "question_2", "score"]
    assert near[:4] == ["3", "怎么查询账户余额？", "1", "怎么查询账户余额"] and 0.6 <= float(near[4]) < 1
    assert equal == ["4", "今天天氣", "2", "今天天气", "1.0000"]


def test_dedupe_needs_all_text_columns_to_match(cli):
    rows = "怎么还款\t今天天气\t0\n怎么还款\t如何还钱\t1\n怎么还款\t今天天气\t0\n"
    assert len(table(cli("dedupe", stdin=rows).stdout)) == 2
    assert len(table(cli("dedupe", "--columns", 1, stdin=rows).stdout)) == 1


def test_dedupe_answers_an_open_pipe():
    assert line_by_line(["dedupe"], ["怎么还款", "今天天气"]) == "怎么还款\n今天天气\n"


def test_dedupe_against_finds_leaks_in_any_text_column(cli, tmp_path):
    train = write(tmp_path / "train.tsv", "怎么还款\t如何注销账户\t0\n")
    done = cli("dedupe", "--against", train, "--dropped", tmp_path / "f", stdin="今天天气\n如何注销账户\n今天天气\n")
    assert done.stdout == "今天天气\n今天天气\n"
    assert (tmp_path / "f").read_text() == "如何注销账户\t怎么还款\t如何注销账户\t0\t1.0000\n"


def test_dropped_never_replaces_an_input(cli, tmp_path):
    rows = write(tmp_path / "rows.txt", "你好\n你好\n")
    (tmp_path / "link").symlink_to(rows)
    cli("dedupe", rows, "--dropped", tmp_path / "link", status=2)
    cli("dedupe", "--against", rows, "--dropped", rows, stdin="你好\n", status=2)
    assert rows.read_text() == "你好\n你好\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["search", os.devnull, FAQ], "no rows"),
        (["search", "-"], "stdin"),
        (["dedupe", "--threshold", "nan"], "from 0 to 1"),
        (["dedupe", "--against", os.devnull], "no rows"),
        (["dedupe", "--model", "zh-lo"], "--model zh"),
        (["mine", EXAMPLES / "sentences-lo.txt", EXAMPLES / "sentences-zh.txt"], "Chinese first"),
        (["mine", FAQ, FAQ, "--model", "zh"], "--model zh-lo"),
        (["explain", "你好", "ສະບາຍດີ", "--model", "zh"], "zh-lo"),
    ],
)
def test_bad_usage_names_its_cause(cli, args, cause):
    assert cause in cli(*args, stdin="你好\n", status=2).stderr


def test_mine_uses_each_sentence_once(cli, tmp_path):
    zh = write(tmp_path / "zh.txt", "\n".join([*ZH, *ZH, LO[0]]))
    rows = table(cli("mine", zh, EXAMPLES / "sentences-lo.txt", "--threshold", 0, "--margin", 0).stdout)
    chinese, lao, scores = zip(*rows, strict=True)
    assert list(chinese) == [text for text in ZH if text in chinese]
    assert len(set(lao)) == len(lao) >= 4
    assert (ZH[2], LO[1]) in zip(chinese, lao, strict=True)
    expected = simtool.load("zh-lo").score(zip(chinese, lao, strict=True))
    assert list(map(float, scores)) == pytest.approx(expected, abs=0.0002)


def test_mine_holds_to_its_cuts():
    scorer = simtool.load("zh-lo")
    assert find_translations([], LO, scorer) == []
    assert find_translations(ZH, LO, scorer, threshold=1) == []
    assert find_translations(ZH, LO, scorer, threshold=0, margin=5) == []
    assert [found[:2] for found in find_translations(ZH[2:3], LO[1:2], scorer, threshold=0)] == [(0, 0)]


def test_explain_measures_each_span_by_leaving_it_out(zh):
    found = explain("怎么查询余额", "怎么查询 天气预报", zh)
    spans = found.sides[1].spans
    assert "".join(span.text for span in spans) == "怎么查询 天气预报"
    assert [span.shared for span in spans] == [True, True, False]
    assert spans[2].without == pytest.approx(zh.score([("怎么查询余额", "怎么查询")])[0], abs=0.0002)
    assert spans[2] in [span for _, span in found.strongest(-1)]
    assert len(explain("今天天气很好" * 60, "你好", zh).sides[0].spans) <= 40
    assert explain("ＡＢ你好", "ab你好", zh).rule == "The texts are equal after folding."
    assert explain("", "你好", zh).rule == "An empty text scores 0."


def test_explain_keeps_text_as_text(cli, tmp_path, zh):
    first, second = '<img src="x">你好\x1b[2J', "您好𠀀</p>"
    done = cli("explain", first, second, "--html", tmp_path / "why.html")
    assert f"{zh.score([(first, second)])[0]:.4f}" in done.stdout.splitlines()[0]
    assert "\x1b" not in done.stdout
    assert any(line.startswith("unknown") and "𠀀" in line for line in done.stdout.splitlines())
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((tmp_path / "why.html").read_text())
    assert "img" not in tags and second in texts


def run_example(name, *args, stdin=""):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command, env = [EXAMPLES / name, *args], os.environ | {"PATH": path}
    return subprocess.run(command, input=stdin, env=env, capture_output=True, encoding="utf-8", check=True).stdout


def test_the_faq_lookup_example():
    answers = run_example("faq-lookup.sh", stdin="转账多久可以到账\n今天天气\n")
    assert table(answers) == [["转账多久可以到账", ENTRIES[3][2]], ["今天天气", "(no answer)"]]


def test_the_corpus_clean_up_example(tmp_path):
    run_example("clean-corpus.sh", EXAMPLES / "questions.txt", FAQ, tmp_path / "out")
    kept, duplicates, leaks = (
        [row[0] for row in table((tmp_path / "out" / name).read_text())]
        for name in ("kept.txt", "duplicates.tsv", "leaks.tsv")
    )
    assert sorted(kept + duplicates + leaks) == sorted(QUESTIONS)
    assert "密碼忘記了怎麼辦" in duplicates and "怎么注销账户" in leaks
    assert kept[-5:] == QUESTIONS[-5:]
