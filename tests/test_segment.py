import json
import os
import random
import subprocess
import sys

import pytest

from simtool.text.fold import fold
from simtool.text.lao_tagger import lao_tagger
from simtool.text.lattice import WordMatcher
from simtool.text.segment import Segmenter, Unit
from simtool.text.sentences import sentences
from simtool.text.tags import TAGS


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("iphone 15 手机很好用", "iphone 15 手机 很 好 用"),
        ("温度-5增长1,000.5%", "温度 -5 增长 1,000.5%"),
        ("café和привет", "café 和 привет"),
        ("ຂ້ອຍກິນເຂົ້າ.中国", "ຂ້ອຍ ກິນເຂົ້າ . 中国"),
        ("", ""),
    ],
)
def test_words(text, tokens):
    assert Segmenter().cut(text) == tokens.split()


def test_characters_keep_lao_marks_on_their_consonant():
    assert Segmenter(Unit.char).cut("中 a1 ເຂົ້າ") == ["中", "a", "1", "ເຂົ້າ"]


def test_user_words_are_whole_and_stay_in_their_segmenter():
    ours = Segmenter(words=["餘額寶", "AI", "iPhone 15", "呗额"])
    assert ours.cut("余额宝 said ai iphone 15") == ["余额宝", "said", "ai", "iphone_15"]
    assert "呗额" in ours.cut("花呗额度")
    assert "呗额" not in Segmenter().cut("花呗额度")


def test_negators_survive_a_stop_list():
    segmenter = Segmenter(stop_words=["我", "的", "不", "ບໍ່", "ຂ້ອຍ"])
    assert segmenter.cut("我 的 不 去 ຂ້ອຍ ບໍ່") == ["不", "去", "ບໍ່"]


def test_no_character_is_lost_and_tags_follow_the_tokens():
    chance, segmenter = random.Random(0), Segmenter(words=["中国", "c++"])
    for _ in range(300):
        text = fold("".join(chance.choices("中国人的𠮷c+1,-.é😀 ເກາລວໆ\u0ec9", k=chance.randint(0, 20))))
        tagged = segmenter.tag(text)
        assert "".join(segmenter.cut(text)) == text.replace(" ", "")
        assert [token for token, _ in tagged] == segmenter.cut(text)
        assert all(token and tag in TAGS for token, tag in tagged)


def test_ambiguous_lao_is_cut_at_any_length():
    assert Segmenter().cut("ບັນດາ" * 20_000) == ["ບັນດາ"] * 20_000


def test_lao_tags_are_laonlps():
    words = ["ຂ້ອຍ", "ຢາກ", "ໄປ", "ໂຮງຮຽນ", "ຢູ່", "ວຽງຈັນ", "ໃນ", "ປີ", "2024", "ກັບ", "ຊູຊີ", "19-9", "."]
    script = f"import json, laonlp; print(json.dumps(laonlp.pos_tag({words!a}, corpus='yunshan_cup_2020')))"
    theirs = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHAINLP_READ_ONLY": "1"})
    assert lao_tagger().tag(words) == [tag for _, tag in json.loads(theirs)]


@pytest.mark.parametrize(
    "parts",
    [
        ["他说:“好。”", "真的吗?!", "涨了3.5%"],
        ["ສປປ. ລາວ ດີ.", "ໄປ ແລ້ວ."],
        ["dr. li 在 t.cn... 等你。"],
    ],
)
def test_sentences(parts):
    assert sentences("".join(parts)) == parts


def test_matcher_finds_overlapping_words():
    matcher = WordMatcher(["长江大桥", "市长", "长江", "桥", "𠮷市", "长江"])
    assert matcher.find("𠮷市长江大桥") == [(0, 2, 4), (1, 3, 1), (2, 4, 2), (2, 6, 0)]
    assert WordMatcher([]).find("长江") == []


def test_user_words_from_a_file(cli, tmp_path):
    (tmp_path / "words.txt").write_text("C++\r\n糖类抗原19-9\r\n余额宝\r\n", "utf-8-sig")
    (tmp_path / "stop.txt").write_text("和\n", "utf-8")
    text = "C++和糖类抗原19-9,余额宝\n"
    done = cli("segment", "--words", "words.txt", "--stop-words", "stop.txt", stdin=text, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("c++ 糖类抗原19-9 , 余额宝\n", "")


def test_tags_and_sentences_leave_no_files(cli, tmp_path):
    places = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    done = cli("segment", "--pos", "--sentences", stdin="我喜欢北京。ຂ້ອຍໄປ\n", env=places)
    assert done.stdout == "我/PRON 喜欢/VERB 北京/PROPN 。/PUNCT\nຂ້ອຍ/PRON ໄປ/VERB\n"
    assert not list(tmp_path.iterdir())


def test_pairs_keep_their_other_fields(cli):
    assert cli("segment", "--chars", stdin="你好\t您好\t1\n").stdout == "你 好\t您 好\t1\n"
    assert "--columns" in cli("segment", "--sentences", stdin="你好\t您好\t1\n", status=2).stderr


def test_workers_keep_the_order(cli):
    done = cli("segment", "--threads", 2, stdin="".join(f"北京欢迎你{number}\n" for number in range(30_000)))
    assert done.stdout.splitlines() == [f"北京 欢迎 你 {number}" for number in range(30_000)]


def test_a_line_on_an_open_pipe_is_answered():
    command = [sys.executable, "-m", "simtool", "segment"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for _ in range(2):
            print("北京欢迎你", file=process.stdin, flush=True)
            assert process.stdout.readline() == "北京 欢迎 你\n"


@pytest.mark.parametrize("flags", [["--lattice"], ["--lattice", "--lexicon=x", "--pos"], ["--chars", "--words=x"]])
def test_flags_that_do_not_go_together(cli, flags):
    assert flags[0] in cli("segment", *flags, stdin="你好\n", status=2).stderr
