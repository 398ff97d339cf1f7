"""Universal POS tags, and how jieba's and laonlp's tags map to them."""

import unicodedata

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)


def _by_source(**groups: str) -> dict[str, str]:
    return {source: universal for universal, sources in groups.items() for source in sources.split()}


# A tag that is not listed here has the meaning of its first letter.
_JIEBA = _by_source(
    ADJ="a b z",
    ADP="p f",
    ADV="d ad vd zg",
    CCONJ="c",
    INTJ="e o",
    NOUN="n an vn j l q s t",
    NUM="m",
    PART="u y h k",
    PRON="r",
    PROPN="nr nrfg nrt ns nt nz",
    VERB="v i",
    X="eng",
)
_LAONLP = _by_source(
    ADJ="ADJ",
    ADP="PRE",
    ADV="ADV",
    AUX="PRA PVA",
    CCONJ="COJ",
    DET="DAN DAQ DBQ DMN IAC IAQ IBQ",
    INTJ="INT",
    NOUN="N CLF TTL",
    NUM="CNM ONM",
    PART="NEG FIX",
    PRON="PRS NTR REL",
    PROPN="PRN",
    VERB="V",
)
# Universal POS splits the conjunctions and the verbs, which the two taggers do not.
_SUBORDINATORS = frozenset(
    {"如果", "因为", "虽然", "即使", "由于", "只要", "除非", "尽管", "假如", "要是", "既然", "无论", "不管"}
    | {"ວ່າ", "ຖ້າ", "ຖ້າວ່າ", "ຖ້າຫາກ", "ເພາະ", "ເພາະວ່າ", "ຍ້ອນ", "ຍ້ອນວ່າ", "ເມື່ອ", "ເພື່ອ", "ເຖິງວ່າ"}
)
_AUXILIARIES = frozenset({"是", "能", "能够", "会", "可以", "可能", "应该", "应", "愿意", "必须"})


def _by_form(word: str) -> str | None:
    """The tag that a word has whatever a tagger says."""
    if word in _SUBORDINATORS:
        return "SCONJ"
    if word in _AUXILIARIES:
        return "AUX"
    kinds = {unicodedata.category(char)[0] for char in word}
    if "L" in kinds:
        return None
    return "NUM" if "N" in kinds else "PUNCT" if kinds == {"P"} else "SYM"


def from_jieba(word: str, tag: str) -> str:
    return _by_form(word) or _JIEBA.get(tag) or _JIEBA.get(tag[0], "X")


def from_laonlp(word: str, tag: str) -> str:
    return _by_form(word) or _LAONLP.get(tag, "X")
