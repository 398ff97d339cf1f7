import io
import pickle
from itertools import product

import pytest

from simtool.errors import SimtoolError
from simtool.formats.lexicon import Entry, read_lexicon, write_lexicon
from simtool.words.discovery import discover_words
from simtool.words.hownet import read_hownet
from simtool.words.lexicon import build_lexicon

APPLE = (("水果",), ("电脑", "牌子"))


def test_counts_senses_and_user_words():
    senses = {"市长": (("人", "官"),), "苹果": APPLE, "上海": (("市",),)}
    entries = build_lexicon(["南京市长江大桥", "苹果,苹果 2 iphone 15"], words=["iPhone 15", "借呗"], senses=senses)
    assert entries == [
        Entry("苹果", 2, APPLE),
        Entry("iphone 15", 1),
        Entry("南京市", 1),
        Entry("市长", 1, senses["市长"]),
        Entry("长江大桥", 1),
        Entry("借呗", 0),
    ]
    assert build_lexicon(["苹果,苹果,香蕉"], min_count=2) == [Entry("苹果", 2)]


def test_new_words_need_varied_neighbours():
    before, after = ["开通", "关闭", "使用", "取消", "申请", "恢复"], ["额度", "利息", "账单", "分期", "失败", "逾期"]
    texts = [f"{first}微粒贷{last}" for first, last in product(before, after)]
    assert discover_words(texts) == ["微粒贷"]
    assert discover_words([f"开通微粒贷{last}" for last in after] * 9) == []
    assert build_lexicon(texts)[0] == Entry("微粒贷", 36)


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_lexicon_reads_back(tmp_path, encoding):
    entries, stream = [Entry("苹果手机", 2, APPLE), Entry("word", 1), Entry("iphone 15", 0)], io.StringIO()
    write_lexicon(entries, stream)
    (tmp_path / "lexicon").write_text(stream.getvalue(), encoding, newline="\r\n")
    assert read_lexicon(tmp_path / "lexicon") == entries


@pytest.mark.parametrize(
    "content",
    [
        "苹果\t水果\n蘋果\t电脑 牌子\n苹果\t牌子 电脑\n",
        "word,sememes\n苹果,水果\n苹果,电脑 牌子\n",
        "苹果    \tN    \tfruit|水果\r\n苹果    \tN    \tcomputer|电脑,#(brand|牌子)\r\n",
        "苹果    N    fruit|水果\n苹果    N    computer|电脑,*brand|牌子\n",
    ],
)
def test_hownet_files(tmp_path, content):
    (tmp_path / "hownet").write_bytes(content.encode("gb18030"))
    assert read_hownet(tmp_path / "hownet") == {"苹果": APPLE}


def test_a_role_in_the_glossary_is_a_sememe(tmp_path):
    (tmp_path / "glossary").write_text("被    \tPREP \t{agent}\n", "utf-8")
    assert read_hownet(tmp_path / "glossary") == {"被": (("agent",),)}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_lexicon, "苹果\t2\n你好\t您好\t1\n", "line 2"),
        (read_lexicon, "word\tcount\tsenses\n", "no words"),
        (read_hownet, "苹果\t水果\n香蕉\n", "line 2"),
        (read_hownet, "苹果\t2\n", "line 1"),
        (read_hownet, "苹果\t水果\t已核对\n", "line 1"),
        (read_hownet, "", "no senses"),
    ],
)
def test_wrong_files_are_refused(tmp_path, read, content, message):
    (tmp_path / "file").write_text(content, "utf-8")
    with pytest.raises(SimtoolError, match=message):
        read(tmp_path / "file")


def test_the_openhownet_library(cli, tmp_path):
    ask = {"stdin": "苹果\n", "env": {"HOME": str(tmp_path)}}
    missing = cli("lexicon", "--hownet", "openhownet", **ask, status=2)
    assert missing.stdout == ""
    assert "OpenHowNet.download()" in missing.stderr

    resources = tmp_path / ".openhownet" / "resources"
    resources.mkdir(parents=True)
    word = {"en_word": "apple", "en_grammar": "noun", "ch_word": "苹果", "ch_grammar": "noun"}
    definitions = {"10": "{computer|电脑:modifier={brand|牌子}}", "9": "{fruit|水果}"}
    senses = {number: word | {"No": number, "Def": definition} for number, definition in definitions.items()}
    (resources / "HowNet_dict_complete").write_bytes(pickle.dumps(senses))
    (resources / "sememe_all").write_bytes(pickle.dumps({"fruit|水果": 1, "computer|电脑": 1, "brand|牌子": 1}))
    (resources / "sememe_triples_taxonomy.txt").touch()
    assert cli("lexicon", "--hownet", "openhownet", **ask).stdout == "word\tcount\tsenses\n苹果\t1\t水果 | 电脑 牌子\n"


def test_a_lexicon_serves_the_lattice_and_the_segmenter(cli, tmp_path):
    (tmp_path / "senses").write_text("市长\t人 官\n长江\t河\n", "utf-8")
    (tmp_path / "words").write_text("糖类抗原19-9\n花呗\n", "utf-8")
    pairs = "南京市长江大桥\t开花呗\t0\n"
    made = cli("lexicon", "--hownet", "senses", "--words", "words", stdin=pairs, cwd=tmp_path)
    (tmp_path / "lexicon").write_text(made.stdout, "utf-8")

    lattice = cli("segment", "--lattice", "--lexicon", "lexicon", stdin="你好\n南京市长江大桥\n", cwd=tmp_path)
    assert lattice.stdout == "2\t0\t3\t南京市\t\n2\t2\t4\t市长\t人 官\n2\t3\t5\t长江\t河\n2\t3\t7\t长江大桥\t\n"
    cut = cli("segment", "--words", "lexicon", stdin="长江流域,开花呗,糖类抗原19-9\n", cwd=tmp_path)
    assert cut.stdout == "长江流域 , 开 花呗 , 糖类抗原19-9\n"
