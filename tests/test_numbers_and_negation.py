import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simtool.text.negation import is_negator, negations
from simtool.text.numbers import canonical_numbers, numbers, spell

REWRITTEN = {
    "三百": "300",
    "三百五": "350",
    "三百零五": "305",
    "两千零五": "2005",
    "1万5": "15000",
    "3.5万": "35000",
    "一亿二千万": "120000000",
    "三点一四": "3.14",
    "三点五十分": "3点50分",
    "百分之五": "5%",
    "百分之百": "100%",
    "负五度": "-5度",
    "二〇二四": "2024",
    "叁佰": "300",
    "十二月五日": "12月5日",
    "十分钟": "10分钟",
    "第二": "第2",
    "1,000": "1000",
    "一万一天": "10000一天",
    "三百,五百": "300, 500",
    "1.三百元": "1. 300元",
}
KEPT = "一下 一样 一直 一起 一点 万一 千万别 十分 百度 三星 零钱 五花肉"
KEPT += " 登陆一下 统一个 三四个 几十万 三分之一 1万50 5000,300 007 1.50 1.2.3"


@pytest.mark.parametrize(("text", "canonical"), [*REWRITTEN.items(), *((word, word) for word in KEPT.split())])
def test_canonical_numbers(text, canonical):
    assert canonical_numbers(text) == canonical


def test_joined_texts_are_rewritten_as_if_alone():
    texts = [*REWRITTEN, *KEPT.split()]
    assert canonical_numbers("\n".join(texts)).split("\n") == list(map(canonical_numbers, texts))


def test_an_endless_numeral_stays():
    assert canonical_numbers("一万" * 50_000) == "一万" * 50_000


def test_numbers():
    assert numbers("从-5度到三十度,涨百分之3.5,抗原19-9") == ["-5", "30", "3.5%", "19", "9"]


@pytest.mark.parametrize(
    ("value", "spelled"),
    [
        (0, "零"),
        (15, "十五"),
        (110, "一百一十"),
        (300, "三百"),
        (2005, "二千零五"),
        (100_010, "十万零一十"),
        (-7, "负七"),
    ],
)
def test_spell(value, spelled):
    assert spell(value) == spelled


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(-(10**15), 10**15) | st.text("001", min_size=1, max_size=14).map(int))
def test_spelling_keeps_the_value(value):
    assert canonical_numbers(f"{spell(value)}元") == f"{value}元"


@pytest.mark.parametrize(
    ("count", "texts"),
    [
        (0, "能不能退 可不可以 喜欢不喜欢 有没有 吃了没 去不? 到了没有 ເຈົ້າໄປບໍ່?"),
        (
            0,
            "不错 不锈钢 非常 未来 无线 特别 别人 ຢ່າງໃດ",
        ),
        (1, "我不想取消 还没有到 无法登录 未通过 别去 审核不过 没收到 能不能不还 我不 ຂ້ອຍບໍ່ໄປ ຢ່າໄປ"),
        (2, "不是不想"),
    ],
)
def test_negations(count, texts):
    assert {text: negations(text) for text in texts.split()} == dict.fromkeys(texts.split(), count)


def test_negators():
    assert all(map(is_negator, ["不", "没有", "不是", "无法", "别", "ບໍ່", "ບໍ່ໄດ້"]))
    assert not any(map(is_negator, ["的", "不过", "非常", "别的", "ແລະ", ""]))
