"""Edits of numbers: another value or unit, or the same value written in another way."""

import re
from itertools import pairwise
from random import Random
from typing import NamedTuple

from simtool.text.numbers import canonical_numbers, spell
from simtool.training.contrasts.sentence import Sentence

_COUNTERS = (
    "个月 个小时 个星期 小时 分钟 星期 公里 千米 厘米 毫米 公斤 千克 毫克 毫升 美元 欧元 日元 年级 块钱 周岁 平方 "
    "个 元 块 毛 年 月 日 号 天 周 岁 次 期 笔 张 位 名 人 件 条 只 本 台 部 辆 套 份 倍 折 级 层 楼 点 秒 米 斤 克 吨 "
    "升 寸 度 页 章 集 季 届 遍 种 家 杯 瓶 片 粒 颗 盒 包 箱 双 间 晚 分 路 首 场 站 星 代 班 封 节 袋 碗 门 室 档"
)
_QUANTITY = re.compile(
    r"(?P<before>第|星期|礼拜|周|百分之)?(?<![0-9.零一二两三四五六七八九十百千万亿几数])"
    r"(?P<run>[0-9]{1,12}(?:\.[0-9]{1,6})?[万亿千]?|[一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,12})"
    rf"(?![0-9零一二两三四五六七八九十百千万亿几]|\.[0-9])(?P<unit>{_COUNTERS.replace(' ', '|')}|%)?"
)
_WEEK = ("星期", "礼拜", "周")
_ONE_COUNTS = {
    "个月",
    "个小时",
    "小时",
    "分钟",
    "年",
    "月",
    "天",
    "周",
    "岁",
    "元",
    "斤",
    "公斤",
    "公里",
    "年级",
    "楼",
    "号",
}
_NOT_NUMBERS = re.compile("十分(?!钟)|[一二三四五六七八九十]+分之|二次元|三星|一天到晚|一年四季|一周年|两[点分]")
_HIGHEST = {"月": 12, "号": 31, "日": 31, "点": 12, "折": 9, "年级": 6, "%": 100, "星": 5}
_UNIT_CLASSES = (
    "天 周 个月 年 小时 分钟,元 美元 欧元 万元,斤 公斤 克 吨,米 厘米 公里 毫米,毫升 升,毫克 克,瓶 箱 杯,片 盒"
)
_OTHER_UNITS = {unit: units.split() for units in _UNIT_CLASSES.split(",") for unit in units.split()}
_SAME_UNITS = {
    "元": ("块", "块钱"), "块钱": ("元", "块"), "公斤": ("千克", "kg"), "千克": ("公斤",), "公里": ("千米", "km"),
    "千米": ("公里",), "厘米": ("公分", "cm"), "毫升": ("ml",), "小时": ("个小时", "个钟头"), "个小时": ("小时",),
    "周": ("个星期", "个礼拜"), "个星期": ("周", "个礼拜"), "美元": ("美金",), "楼": ("层",),
}  # fmt: skip
_JOINED = re.compile("和|与|或|或者|还是|、|,|加|乘以?|[+*x×]")


class _Quantity(NamedTuple):
    match: re.Match[str]
    digits: str
    before: str
    unit: str

    @property
    def in_digits(self) -> bool:
        return self.match["run"][0].isascii()

    @property
    def is_counted(self) -> bool:
        """Whether it could be spelled out, which the number in a name such as iphone6 could not."""
        latin = self.match.string[: self.match.start()][-1:]
        fits = self.digits.isdigit() and self.digits[0] != "0" and len(self.digits) < 10
        large = self.digits.endswith("00") and not self.match.string[self.match.end() :][:1].encode().isalnum()
        return fits and bool(self.before or self.unit or large) and self.unit != "%" and not latin.encode().isalpha()


def _quantities(sentence: Sentence) -> list[_Quantity]:
    found = []
    for match in _QUANTITY.finditer(sentence.text):
        before, run, unit = match.groups("")
        if not run[0].isascii():
            whole = match.start() in sentence.cuts or before in _WEEK
            whole = whole and bool({match.end(), match.end("run")} & sentence.cuts)
            if not whole or _NOT_NUMBERS.match(sentence.text, match.start()):
                continue
            if not before and ((len(run) == 1 and not unit) or (run == "一" and unit not in _ONE_COUNTS)):
                continue
        digits = canonical_numbers(run + "元")[:-1]
        if digits.isascii() and not (before in _WEEK and (len(digits) > 1 or unit in ("次", "天"))):
            found.append(_Quantity(match, digits, before, "" if before in _WEEK else unit))
    return found


def _is_year(digits: str) -> bool:
    return len(digits) == 4 and "1900" <= digits < "2100"


def _spelled(digits: str, quantity: _Quantity) -> str:
    if quantity.unit == "年" and _is_year(digits):
        return "".join(spell(int(digit)) for digit in digits)
    words = spell(int(digits))
    ordinal = quantity.before or quantity.unit in ("月", "号", "日", "楼", "年级", "级", "路", "班", "折", "期", "代")
    return "两" + words[1:] if (words == "二" and not ordinal) or words[:2] in ("二千", "二万", "二亿") else words


def _other_value(quantity: _Quantity, digits: str, rng: Random) -> str:
    highest = 6 if quantity.before in _WEEK else 100 if quantity.before == "百分之" else _HIGHEST.get(quantity.unit)
    if digits.isdigit():
        value = int(digits)
        if highest and value <= highest:
            near = [other for other in (value - 1, value + 1) if 0 < other <= highest]
            return str(rng.choice([rng.choice(near or [1]), rng.randint(1, highest)]))
        if _is_year(digits):
            return str(value + rng.choice((-10, -3, -2, -1, 1, 2, 3)))
        if value and (quantity.is_counted or value % 10 == 0) and rng.random() < (0.4 if value % 10 == 0 else 0.12):
            return digits[:-1] if digits.endswith("0") and rng.random() < 0.5 else digits + "0"
    places = [place for place, digit in enumerate(digits.rstrip("0") or "0") if digit != "."]
    place = rng.choice(places)
    if len(digits) > 1 and digits.isdigit() and "0" not in digits and rng.random() < 0.15:
        return digits[:-2] + digits[-1] + digits[-2]
    return digits[:place] + rng.choice("123456789".replace(digits[place], "")) + digits[place + 1 :]


def change_number(sentence: Sentence, rng: Random) -> str | None:
    if not (found := _quantities(sentence)):
        return None
    quantity = rng.choice(found)
    match, digits = quantity.match, quantity.digits
    if quantity.unit in _OTHER_UNITS and not quantity.before and not _is_year(digits) and rng.random() < 0.2:
        return sentence.replaced(*match.span("unit"), rng.choice(_OTHER_UNITS[quantity.unit]))
    if quantity.in_digits and not match["run"][-1].isascii():  # 3.5万 keeps its 万
        return sentence.replaced(
            match.start("run"), match.end("run") - 1, _other_value(quantity, match["run"][:-1], rng)
        )
    if (other := _other_value(quantity, digits, rng)) == digits:
        return None
    # Now and then the other value is also written the other way, so that 三百 meets 3000 as well as 300.
    in_digits = quantity.in_digits != (quantity.is_counted and rng.random() < 0.2)
    return sentence.replaced(*match.span("run"), other if in_digits else _spelled(other, quantity))


def swap_numbers(sentence: Sentence, rng: Random) -> str | None:
    """满100减20 becomes 满20减100, and 3月5日 becomes 5月3日."""
    found = _quantities(sentence)
    spans = [
        (one.match.span("run"), other.match.span("run"))
        for one, other in pairwise(found)
        if one.digits != other.digits
        and len(between := sentence.text[one.match.end() : other.match.start()]) <= 4
        and not _JOINED.search(between)
        and not (_is_year(one.digits) or one.before in _WEEK or other.before in _WEEK)
        and not (one.unit == "月" and len(other.digits) > 1 and other.digits > "12")
    ]
    return sentence.swapped(*rng.choice(spans)) if spans else None


def respell_number(sentence: Sentence, rng: Random) -> str | None:
    edits = []
    for quantity in _quantities(sentence):
        match, digits, before, unit = quantity
        if unit == "%":
            edits += [(*match.span(), "百分之" + spell(int(digits)))] if digits.isdigit() and not before else []
        elif before == "百分之":
            edits.append((match.start(), match.end("run"), digits + "%"))
        elif not match["run"].isascii():
            edits += [(*match.span("run"), digits)] * 2
        if quantity.in_digits and quantity.is_counted and unit not in ("路", "室"):
            edits += [(*match.span("run"), _spelled(digits, quantity))] * 2
            if match["run"].endswith("0000"):
                edits.append((*match.span("run"), digits[:-4] + "万"))
        if before in _WEEK:
            edits += [(*match.span("before"), other) for other in _WEEK if other != before]
        elif unit in _SAME_UNITS and not before and match.end() in sentence.cuts:
            edits.append((*match.span("unit"), rng.choice(_SAME_UNITS[unit])))
    return sentence.replaced(*rng.choice(edits)) if edits else None
