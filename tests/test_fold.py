import json

import opencc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simtool.text.clean import drop_garbled, drop_symbols
from simtool.text.fold import fold, fold_all
from simtool.text.script import has_chinese, has_lao, language

TRICKY = "乾著藉徵帐帳篷覆盖畫計鍊項看名隆淨①1.- \n\u200b\u0301\u05b0\ud800eİßǰ"
TRICKY += "ເຫນລມາຳໜ\u0ec8\u0ec9\u0ecd\u0eb8\u0eb4\u0ebc\u0ecc"


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＶＩＰ　Ｃａｒｄ？", "vip card?"),
        ("  你\t好\r\n\u2028吗\x00 ", "你 好 吗"),
        ("你\u200b好\ufeff\u00ad❤\ufe0f", "你好❤"),
        ("如何註銷帳戶", "如何注销账户"),
        ("帐户", "账户"),
        ("帳篷", "帐篷"),
        ("餅乾很乾淨", "饼干很干净"),
        ("他笑著說裡面的計畫", "他笑着说里面的计划"),
        ("乾隆 著名 显著 鲁迅著 狼藉 蒜薹 哪吒 国家俱乐部", "乾隆 著名 显著 鲁迅著 狼藉 蒜薹 哪吒 国家俱乐部"),
        ("−５ ５％ １．５ ໑໒ ٣", "-5 5% 1.5 12 3"),
        ("10² 1½ h₂o 5㎡3室", "10² 1½ h₂o 5m²3室"),
        ("①号线 1① ①2 ①② ①.5 1㋀", "1号线 1① ①2 ①② ①.5 1㋀"),
        ("C++ C#", "c++ c#"),
        ("Cafe\u0301", "café"),
        ("a\ud800", "a\ufffd"),
        ("\u200b", ""),
    ],
)
def test_folding(text, folded):
    assert fold(text) == folded


@pytest.mark.parametrize(
    "spellings",
    [
        ("ນ\u0ec9ຳ", "ນ\u0ecd\u0ec9າ", "ນ\u0ec9\u0ecdາ", "ນຳ\u0ec9", "ນ\u200b\u0ec9ຳ"),
        ("ໜ້າ", "ຫນ້າ"),
        ("ໝາ", "ຫມາ"),
        ("ຫຼາຍ", "ຫລາຍ"),
        ("ແລະ", "ເເລະ"),
        ("ທ\u0eb5\u0ec8", "ທ\u0ec8\u0eb5", "ທ\u0eb5\u0eb5\u0ec8\u0ec8"),
    ],
)
def test_lao_spellings_fold_to_the_standard_one(spellings):
    assert set(fold_all(spellings)) == {spellings[0]}


@pytest.mark.parametrize("region", ["s2t", "s2tw", "s2hk"])
def test_opencc_traditional_folds_back(region):
    text = "我想知道为什么这个账户里面的钱转不出来,头发干了以后看着手表回复客户,著名的面条特征"
    assert fold(opencc.OpenCC(region).convert(text)) == text


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from(TRICKY), max_size=8) | st.text(max_size=8))
def test_folding_twice_changes_nothing(text):
    folded = fold(text)
    assert fold(folded) == folded == " ".join(folded.split())
    assert fold_all([text, text]) == [folded, folded]


def test_a_pile_of_marks_is_put_in_order():
    assert fold("x" + "\u0301\u0316" * 50_000) == "x" + "\u0316" * 50_000 + "\u0301" * 50_000


@pytest.mark.parametrize(
    ("text", "main", "chinese", "lao"),
    [
        ("iphone 手机", "zh", True, False),
        ("𠮷", "zh", True, False),
        ("ພາສາລາວ", "lo", False, True),
        ("ທ່ານ 习近平 ມາຢ້ຽມຢາມ", "lo", True, True),
        ("老挝语的你好怎么说 ສະບາຍດີ", "zh", True, True),
        ("hello ໑໒?", None, False, False),
    ],
)
def test_scripts(text, main, chinese, lao):
    assert (language(text), has_chinese(text), has_lao(text)) == (main, chinese, lao)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("你好!!😀在吗?", "你好在吗"),
        ("-5% 1.5 1,000 3:30 c++ c#", "-5% 1.5 1,000 3:30 c++ c#"),
        ("1*2 a,b", "1 2 a b"),
        ("ນ້ຳ!", "ນ້ຳ"),
        ("密锟斤拷码\ufffd\ue000", "密码"),
    ],
)
def test_cleaning(text, cleaned):
    assert drop_symbols(drop_garbled(text)) == cleaned


def test_normalize_changes_only_the_texts(cli):
    table = "ID\ttext_a\ttext_b\tlabel\nA1\t帳戶？\tＯＫ嗎\t1\n"
    assert cli("normalize", stdin=table.encode("utf-16")).stdout == "ID\ttext_a\ttext_b\tlabel\nA1\t账户?\tok吗\t1\n"
    row = {"sentence1": "帳戶", "sentence2": "餘額", "note": "ＡＢ"}
    assert json.loads(cli("normalize", stdin=json.dumps(row)).stdout) == row | {
        "sentence1": "账户",
        "sentence2": "余额",
    }


def test_normalize_options(cli):
    done = cli("normalize", "--digits", "--drop-symbols", "--drop-garbled", stdin="轉三百五！锟斤拷\n")
    assert (done.stdout, done.stderr) == ("转350\n", "")


@pytest.mark.parametrize("command", ["normalize", "segment", "decompose"])
def test_no_input_gives_no_output(cli, command):
    assert cli(command).stdout == ""
