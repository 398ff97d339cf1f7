import random

import pytest

from simtool.errors import SimtoolError
from simtool.formats.wordlists import read_fields, read_word_pairs, read_words

WORDS = ["余额宝", "C++", "糖类抗原19-9"]


@pytest.fixture(params=["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def saved(request, tmp_path):
    def saved(content):
        (tmp_path / "list").write_text(content, encoding=request.param, newline="\r\n")
        return tmp_path / "list"

    return saved


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("余额宝\n\n C++ \n糖类抗原19-9", WORDS),
        ("余额宝 30 nz\nC++ 5\n糖类抗原19-9 n\n", WORDS),
        ("余额宝\t30\nC++\n糖类抗原19-9\t\n", WORDS),
        ("我的词表,\nWord,Count\n余额宝,30\nC++,5\n糖类抗原19-9,1\n,\n", WORDS),
        ('序号;词语\n1;"余额宝"\n2;C++\n3;糖类抗原19-9\n', WORDS),
        ('的确\n,\n"\n;\n","\n', ["的确", ",", '"', ";", ","]),
        ("深度学习\ndeep net\n", ["深度学习", "deep net"]),
    ],
)
def test_words(saved, content, expected):
    assert read_words(saved(content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "世界\tໂລກ\n清水\tນ້ຳ\n",
        "世界  ໂລກ\n清水 ນ້ຳ\n",
        "我的 小 词典\nChinese,Lao\n世界, ໂລກ\n清水, ນ້ຳ\n",
        '中文;老挝语;备注\n"世界";"ໂລກ";旧\n清水;ນ້ຳ;\n',
        "词典\n世界\tໂລກ\n\n清水\tນ້ຳ\t0.9\n",
    ],
)
def test_word_pairs(saved, content):
    assert read_word_pairs(saved(content)) == [("世界", "ໂລກ"), ("清水", "ນ້ຳ")]


def test_a_lone_word_in_a_dictionary_is_reported(saved):
    with pytest.raises(SimtoolError, match="line 2: a dictionary needs two words"):
        read_word_pairs(saved("世界\tໂລກ\n清水\n"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("苹果\t3\ta,b c\n\n清水\t\tx\n", [(1, ["苹果", "3", "a,b c"]), (3, ["清水", "", "x"])]),
        ("苹果 N a,b\n清水 N c,d\n", [(1, ["苹果", "N", "a,b"]), (2, ["清水", "N", "c,d"])]),
        ("苹果;香蕉;4,5\n", [(1, ["苹果", "香蕉", "4,5"])]),
    ],
)
def test_fields(saved, content, expected):
    assert list(read_fields(saved(content))) == expected


def test_junk_gives_words_or_a_message(tmp_path, rounds=300):
    rng, path = random.Random(0), tmp_path / "list"
    for _ in range(rounds):
        path.write_text(
            "".join(rng.choices([*'好坏 1n,;"\t\n\n\0', "word", "sep=", "zh"], k=rng.randrange(20))), "utf-8"
        )
        assert all(read_words(path))
        try:
            assert all(map(all, read_word_pairs(path)))
        except SimtoolError as error:
            assert "line" in str(error)
