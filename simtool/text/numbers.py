"""Numbers in folded text: from Chinese numerals to plain digits, and back."""

import re
from decimal import Context, Decimal, localcontext
from functools import lru_cache

# A hyphen after a letter or a digit joins two things (19-9) and is no sign.
NUMBER = re.compile(r"(?:(?<![0-9a-z%])-)?[0-9]+(?:\.[0-9]+)?%?")

_DIGITS = "零一二三四五六七八九"
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_USUAL_FORMS = str.maketrans("〇壹贰叁肆伍陆柒捌玖拾佰仟两点", "零一二三四五六七八九十百千二.", ",")
_PLAIN_DIGITS = str.maketrans(_DIGITS, "0123456789")
_LONGEST = 40

_NUMERALS = "零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟"
_MEASURES = (
    "[个元块毛角分年月日号天周岁次期笔张位名人件条只本台部辆套份倍折级层楼点秒米斤克吨升毫寸度页章集季届遍种家杯瓶]",
    "[片粒颗盒包箱双间晚%g]|小时|公里|公斤|厘米|星期|美元|欧元|港币",
)
_WORDS = (
    "万一|十分(?!钟|之)|十足|十字|十全十美|一五一十|乱七八糟|七七八八|三三两两|千千万万|七上八下|三七粉|九九归一",
    "二百五(?![十元块])|一[块点度分](?![钱钟半0-9二三四五六七八九十])|一个人|一家人|一次性|一日游|一部分|二人转",
    "[三八]角(?!钱)|四季|五花|五台山|三文鱼|五角星|二次元|十三香|四件套|双十[一二]|零[点件度分](?![0-9])",
)
_ENDS_IN_ONE = "[统唯万同单专逐之]"  # 统一个人信息 holds no 一个
_ONE_APART = "(?<=[0-9百千万亿])一[天年月个次期斤晚样起直下共般定些]"  # 一万一天 is 10000 for one day
# A run is taken whole, so that no part of a number is ever rewritten alone.
_RUN = (
    f"[0-9{_NUMERALS}](?:(?!{_ONE_APART})[0-9{_NUMERALS}]|[.,](?=[0-9])"
    "|点(?=[零〇一二三四五六七八九]++(?![十分刻点])))*+"
)
_CANDIDATE = re.compile(
    f"(?=[0-9第周星礼负双乱{_NUMERALS}])(?:(?:{'|'.join(_WORDS)})(?![{_NUMERALS}])|(?<={_ENDS_IN_ONE})一(?![{_NUMERALS}])"
    f"|{_ONE_APART}|(?P<before>第|周|星期|礼拜|(?<![0-9{_NUMERALS}])百分之|(?<![胜欺辜抱担背肩正])负)?(?P<run>{_RUN})"
    f"(?=(?P<after>分之|几|{'|'.join(_MEASURES)})?))"
)
_AFTER_NUMBER = re.compile(f"(?<=[0-9{_NUMERALS}][.,])")
_THOUSANDS = re.compile("[0-9],[0-9]{3}(?![0-9])")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?[万亿]?")
_COEFFICIENT = re.compile(r"[0-9]+(?:\.[0-9]+)?|[零一二三四五六七八九](?:\.[零一二三四五六七八九]+)?")


def _value(text: str, above: int = 0) -> Decimal:
    """The value of a numeral that follows the unit `above`. Raises ValueError unless it is well formed."""
    if above and len(text) == 1 and text not in _UNITS:  # 三百五 is 350
        return Decimal(text.translate(_PLAIN_DIGITS)) * above / 10
    if above > 100 and text.isascii() and len(text) < len(str(above)) - 1:  # 1万50 may be 10050 or 15000
        raise ValueError(text)
    if above:
        text = text.removeprefix("零")
    for name, unit in reversed(_UNITS.items()):
        head, found, tail = text.partition(name)
        if found:
            times = _value(head) if head or name != "十" else Decimal(1)
            rest = _value(tail, unit) if tail else Decimal(0)
            if not times or rest >= unit or (unit < 10**4 and times >= 10) or (tail and times % 1):
                raise ValueError(text)
            return times * unit + rest
    if not _COEFFICIENT.fullmatch(text):
        raise ValueError(text)
    return Decimal(text.translate(_PLAIN_DIGITS))


def _digits(run: str, counts: bool, after: str | None) -> str | None:
    """A run of numerals in plain digits, or None where it is a word, a guess (三四个) or not well formed."""
    if len(run) > _LONGEST or ("," in run and not _GROUPED.fullmatch(run)):
        return None
    text = run.translate(_USUAL_FORMS)
    if text.isascii():
        return text
    if len(run) == 1 and (not counts or (run in "壹贰叁肆伍陆柒捌玖拾" and after != "元")):
        return None
    if len(text) > 1 and not text.strip(_DIGITS):  # read digit by digit: 二〇二四
        return text.translate(_PLAIN_DIGITS) if len(text) > 2 and "两" not in run else None
    try:
        with localcontext(Context(prec=2 * _LONGEST)):
            return f"{_value(text).normalize():f}"
    except (ValueError, ArithmeticError):
        return None


@lru_cache(maxsize=1 << 14)
def _rewrite(before: str | None, run: str, after: str | None) -> str:
    before = before or ""
    unchanged = before + run
    if after in {"分之", "几"} or (before in {"周", "星期", "礼拜"} and run[0] in _DIGITS and len(run) > 1):
        return unchanged
    if before == "百分之" and run == "百":
        return "100%"
    if "," in run and not before and not _THOUSANDS.search(run):  # commas between numbers
        parts = run.split(",")
        rewritten = [_digits(part, False, None) or part for part in parts]
        return run if rewritten == parts else ", ".join(rewritten)
    digits = _digits(run, bool(before or after), after)
    if digits is None:
        return unchanged
    return {"百分之": f"{digits}%", "负": f"-{digits}"}.get(before, before + digits)


def _replace(match: re.Match[str]) -> str:
    before, run, after = match.groups()
    if run is None or match.string.endswith(("几", "数", "分之"), 0, match.start()):  # 几十万 is not 几100000
        return match[0]
    text = _rewrite(before, run, after)
    # The space keeps 三百,五百 from becoming one number.
    return f" {text}" if text != match[0] and _AFTER_NUMBER.match(match.string, match.start()) else text


def canonical_numbers(folded: str) -> str:
    """Write numbers in plain digits (三百五 → 350, 3.5万 → 35000). Words such as 一起 and 万一 stay as they are."""
    return _CANDIDATE.sub(_replace, folded)


def numbers(folded: str) -> list[str]:
    """The numbers of a text in order, in plain digits."""
    return NUMBER.findall(canonical_numbers(folded))


def spell(value: int) -> str:
    """A whole number in Chinese numerals: 305 → 三百零五."""
    if value < 0:
        return "负" + spell(-value)
    spelled = _spell(value)
    return spelled[1:] if spelled.startswith("一十") else spelled


def _spell(value: int) -> str:
    for name, unit in reversed(_UNITS.items()):
        if value >= unit:
            times, rest = divmod(value, unit)
            gap = "零" if rest < unit // 10 else ""
            return _spell(times) + name + (gap + _spell(rest) if rest else "")
    return _DIGITS[value]
