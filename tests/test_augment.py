import json

import numpy as np
import pytest

from simtool.errors import SimtoolError
from simtool.formats.synonyms import read_synonyms
from simtool.training.augment import Augmenting, new_rows
from simtool.training.synonyms import SynonymReplacer

PAIRS = [("怎么修改密码", "密码如何更改"), ("我想借三百元", "我要借300块"), ("南京到合肥的车票", "从南京去合肥的票")]
TSV = "".join(f"{a}\t{b}\n" for a, b in PAIRS)


def table(done, separator="\t"):
    return [line.split(separator) for line in done.stdout.splitlines()]


def test_unlabelled_pairs_are_matches_and_get_non_matches(cli):
    done = cli("augment", "--negatives", 2, "--hard", "--similar-length", stdin=TSV)
    rows = table(done)
    assert rows[:3] == [[*pair, "1"] for pair in PAIRS] and done.stderr == ""
    assert sorted(rows[3:]) == sorted([a, b, "0"] for a, own in PAIRS for _, b in PAIRS if b != own)


def test_too_few_texts_are_reported(cli):
    assert "Drew 6 of 15" in cli("augment", "--negatives", 5, stdin=TSV).stderr


def test_new_rows_keep_the_first_text_the_format_and_the_other_columns(cli, tmp_path):
    (tmp_path / "same.txt").write_text("更改\t变更\n")
    text = "doc,sentence1,sentence2,label\n" + "".join(f"d{n},{a},{b},true\n" for n, (a, b) in enumerate(PAIRS))
    done = cli("augment", "--negatives", 1, "--contrasts", "--synonyms", tmp_path / "same.txt", stdin=text)
    rows = table(done, ",")
    assert done.stdout.startswith(text) and len(rows) > 12
    assert {tuple(row[:2]) for row in rows[1:]} == {(f"d{n}", a) for n, (a, _) in enumerate(PAIRS)}
    assert {row[-1] for row in rows[1:]} == {"true", "false"}
    assert ["d0", "怎么修改密码", "密码如何变更", "true"] in rows


def test_a_split_keeps_new_rows_with_their_source(cli, tmp_path):
    pairs = "".join(f"第{n}00号订单怎么取消\t如何撤销第{n}00号订单\n" for n in range(1, 120))
    grown = cli("augment", "--contrasts", "--negatives", 2, stdin=pairs).stdout
    train = table(cli("split", "--dev", tmp_path / "dev.tsv", stdin=grown))
    dev = {line.split("\t")[0] for line in (tmp_path / "dev.tsv").read_text().splitlines()}
    assert dev and train and dev.isdisjoint(row[0] for row in train)


def test_graded_json_rows_stay_graded_json(cli):
    text = "".join(json.dumps({"id": "x", "sentence1": a, "sentence2": b, "label": 5}) + "\n" for a, b in PAIRS)
    rows = [json.loads(line) for line in cli("augment", "--contrasts", stdin=text).stdout.splitlines()]
    assert {row["label"] for row in rows[3:]} == {0, 5} and {row["id"] for row in rows} == {"x"}


def test_lines_give_the_same_rows_on_any_number_of_cores(cli):
    text = "".join(f"第{n}号订单怎么取消,{'x' * 400}\n" for n in range(300))
    one, two = (cli("augment", "--contrasts", "--threads", threads, stdin=text) for threads in (1, 2))
    assert one.stdout == two.stdout != cli("augment", "--contrasts", "--seed", 1, stdin=text).stdout
    assert [row[0] for row in table(one)][::2] == text.split()
    assert sum(row[2] == "1" for row in table(one)) == 300


def test_a_lao_second_text_gets_no_chinese_partner(cli):
    done = cli("augment", "--contrasts", stdin="我想借三百元\tຂ້ອຍຢາກຢືມ\n")
    assert len(table(done)) == 1 and "--columns 2,1" in done.stderr
    rows = table(cli("augment", "--contrasts", "--columns", "2,1", stdin="我想借三百元\tຂ້ອຍຢາກຢືມ\n"))
    assert [row[1] for row in rows] == ["ຂ້ອຍຢາກຢືມ"] * 3


def test_a_contrast_never_goes_against_given_matches():
    first, second = ["哥哥比弟弟高", "甲"], ["甲", "弟弟比哥哥高"]
    made = list(new_rows(first, second, np.ones(2), Augmenting(contrasts=True, copies=40)))
    assert made and not [new for new in made if new.second in (*first, *second) and new.label == 0]


@pytest.mark.parametrize(
    ("args", "stdin", "message"),
    [
        ([], TSV, "Say what to add"),
        (["--contrasts", "--hard"], TSV, "--negatives"),
        (["--negatives", 1], "只有一句话\n", "a pair needs two"),
        (["--contrasts"], "怎么借钱,如何借款,1\n", "stdin, line 1 may be a pair"),
    ],
)
def test_refusals(cli, args, stdin, message):
    assert message in cli("augment", *args, stdin=stdin, status=2).stderr


def test_no_rows_give_no_rows(cli):
    done = cli("augment", "--contrasts")
    assert done.stdout == done.stderr == ""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Aa01A01= 更改 变更 改\nAa01A02# 红茶 绿茶\nAa01A03@ 改\n", "utf-8"),
        ("同义词词林\r\n\r\nAa01A01=\u3000更改\u3000变更\r\n", "utf-16"),
        ("Aa01A01=\t更改 变更\n", "utf-8-sig"),
        ("更改 变更\n", "utf-8"),
        ("id\tword\tsynonym\tnote\na\t更改\t变更\t已核对\n", "utf-8"),
        ("我的词表\nWord,Synonym\n更改,变更\n", "utf-8"),
        ("更改\t变更\t0.9\n", "utf-8"),
    ],
)
def test_synonym_files(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_synonyms(tmp_path / "f") == [["更改", "变更"]]


@pytest.mark.parametrize(
    ("text", "message"), [("", "no synonyms"), ("甲\t乙\n丙\n", "line 2"), ("Aa01A01= 甲 乙\n丙 丁\n", "line 2")]
)
def test_bad_synonym_files(tmp_path, text, message):
    (tmp_path / "f").write_text(text)
    with pytest.raises(SimtoolError, match=message):
        read_synonyms(tmp_path / "f")


def test_synonyms_leave_negation_and_numbers_alone():
    replacer = SynonymReplacer([["不能", "可以"], ["三天", "几天"], ["退款", "退钱", "不退"], ["没有", "缺少"]])
    assert replacer.variants("三天没有到，不能退款", copies=50) == ["三天没有到,不能退钱"]
