"""Which scripts a text is written in."""

import re
from typing import Literal

CHINESE = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # for a character class
LAO = "\u0e81-\u0ecf\u0edc-\u0edf"  # without the digits

_CHINESE = re.compile(f"[{CHINESE}]+")
_LAO = re.compile(f"[{LAO}]+")
_LAO_LETTERS_A_CHARACTER = 2  # a translation has about 3.5; fewer, so that a short Lao sentence can quote a name


def has_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def has_lao(text: str) -> bool:
    return _LAO.search(text) is not None


def language(text: str) -> Literal["zh", "lo"] | None:
    """The language of the script that carries most of a text. Latin letters and digits count for neither."""
    if not has_lao(text):
        return "zh" if has_chinese(text) else None
    chinese, lao = (sum(map(len, script.findall(text))) for script in (_CHINESE, _LAO))
    return "zh" if chinese * _LAO_LETTERS_A_CHARACTER > lao else "lo"
