"""Negation in folded Chinese and Lao text."""

import re

_LAO_NEGATORS = "ບໍ່|ຢ່າ(?![ງວ])|ຫ້າມ|ບໍ(?=ມີ|ໄດ້|ແມ່ນ)"
_SET_WORDS = (
    "不错|不锈钢|不过(?![来去了关期审户的啊呀呢吗?。!]|$)|不仅|不但|不管|不论|不然|不如|不断|不少|不久|不得不|不得了",
    "不好意思|不禁|不愧|不料|不妨|不动产|不倒翁|不孕|不育|不良|不小心|不客气|不由得|对不起|了不起|差不多|怪不得",
    "恨不得|巴不得|说不定|要不(?![到了回得起])|没收(?![到入货款益费])|没准|淹没|沉没|埋没|出没|吞没|没落",
    "非常|非洲|非凡|非主流|南非|除非|莫非|无非|是非(?![法正])|未来|未必|未免|未婚[妻夫]|未成年|未知数|周未",
    "无线|无论|无锡|无聊|无数|无限|无奈|无比|无花果|无人机|无所谓|无名指|无赖|无敌|无双",
    "[特区分个性类级告差识辨鉴派离送道国判甄]别|别[人的处墅名称扭致针克]",
)
_QUESTIONS = (
    r"(?P<verb>[^\W\d不没]{1,2})[不没](?P=verb)",  # 能不能, 有没有, 喜欢不喜欢
    r"(?<=[^\W我你他她就也都还并绝])(?:不|没|(?<=[了过])没有)[啊呀呢]?(?=[?。!]*$|\?)",  # 吃了没
)
_NEGATION = re.compile(f"{'|'.join((*_QUESTIONS, *_SET_WORDS))}|(?P<negator>[不没未无非别勿甭]|木有|{_LAO_NEGATORS})")
_LAO_QUESTION = re.compile(r"(?:ຫຼື|ແມ່ນ) ?ບໍ່(?= ?[?.]| ?$)|(?<=.)ບໍ່(?= ?\?)")
_HINT = re.compile("[不没未无非别勿甭ບຢຫ]|木有")


def negations(folded: str) -> int:
    """How often a text negates. Questions (能不能, 吃了没) and set words (不错, 非常) do not count."""
    if not _HINT.search(folded):
        return 0
    return sum(match.lastgroup == "negator" for match in _NEGATION.finditer(_LAO_QUESTION.sub("", folded)))


def is_negator(word: str) -> bool:
    """Whether a folded word negates, so that dropping or replacing it would turn a text's meaning."""
    return word in {"否", "莫", "ບໍ", "not", "no", "never"} or any(
        match.lastgroup == "negator" for match in _NEGATION.finditer(f"{word} ")
    )
