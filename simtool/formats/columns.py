"""What a row's fields say about a table: whether it is a header, and which columns hold the texts."""

import math
import re
from collections.abc import Sequence

from simtool.errors import SimtoolError

_STEMS = ("text", "sentence", "sent", "query", "question", "句子", "文本", "问题", "问句", "语句")
_PAIR_NAMES = (
    *((stem + one, stem + two) for stem in _STEMS for one, two in ("12", "ab", "一二")),
    ("zh", "lo"),
    ("chinese", "lao"),
    ("中文", "老挝语"),
    ("中文", "老挝文"),
    ("source", "target"),
    ("src", "tgt"),
)
_TEXT_NAMES = (
    "text",
    "sentence",
    "query",
    "question",
    "zh",
    "lo",
    *(name for name, _ in _PAIR_NAMES if name[-1] in "1a"),
)
# These are ordinary words too, so they make a header only beside another known name.
_CHINESE_TEXT_NAMES = ("句子", "文本", "问题", "问句", "标准问", "标准问题")
ID_NAMES = ("id", "idx", "index", "编号", "序号")
_LABEL_NAMES = ("label", "标签")
_NOT_TEXT_NAMES = (*ID_NAMES, "score", "category", "类别", "分类")
_OTHER_NAMES = (*_NOT_TEXT_NAMES, *_LABEL_NAMES, "answer", "答案", "回答", "回复", "备注")

_LAO = re.compile("[\u0e80-\u0eff]")
_CHINESE_OR_LAO = re.compile("[\u0e80-\u0eff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_CODE = re.compile(r"[!-~]*\d[!-~]*|https?://\S+")  # an id, a date or a link


def plain_name(name: str) -> str:
    """A column's name without its letter case, spaces, underscores and quotes."""
    return re.sub(r'[\s_\-"\ufeff]', "", name).casefold()


def parse_number(field: str) -> float:
    """The value of a label or a score as people and spreadsheets write it, or NaN."""
    field = field.strip().strip('"').lower()
    if field in ("true", "false"):
        return float(field == "true")
    try:
        return float(field.replace(",", ".")) if "_" not in field else math.nan
    except ValueError:
        return math.nan


def is_number(field: str) -> bool:
    return math.isfinite(parse_number(field))


def _position(item: str) -> int | None:
    return int(item) if re.fullmatch(r"\s*[0-9]{1,9}\s*", item) else None


def find_column(item: str, names: Sequence[str] | None, width: int, flag: str) -> int:
    """The index of the column that a user gave by name, or by number from 1."""
    if (position := _position(item)) is not None:
        if not 1 <= position <= width:
            raise SimtoolError(f"{flag} asks for column {position}, but the columns are 1 to {width}.")
        return position - 1
    found = [i for i, name in enumerate(names or ()) if name == item]
    found = found or [i for i, name in enumerate(names or ()) if plain_name(name) == plain_name(item)]
    if len(found) == 1:
        return found[0]
    known = f"The columns are {describe(range(width), names)}" if names else "No header was found"
    problem = "which is the name of several" if found else "which is not there"
    raise SimtoolError(f"{flag} asks for the column '{item}', {problem}. {known}; a number from 1 works too.")


def describe(columns: Sequence[int], names: Sequence[str] | None) -> str:
    """Columns as a message lists them: `3 (label) and 4 (score)`."""
    words = [f"{i + 1} ({names[i][:30]})" if names else str(i + 1) for i in columns[:12]]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _named_texts(names: Sequence[str], pairs: bool) -> tuple[int, ...]:
    plain = [plain_name(name) for name in names]
    for pair in _PAIR_NAMES:
        if all(plain.count(name) == 1 for name in pair):
            return tuple(plain.index(name) for name in pair)
    found = tuple(i for i, name in enumerate(plain) if name in _TEXT_NAMES + _CHINESE_TEXT_NAMES)
    return () if pairs else found


def is_header(fields: Sequence[str], columns: str | None, pairs: bool) -> bool:
    plain = {plain_name(field) for field in fields}
    given = [item for item in (columns or "").split(",") if item and _position(item) is None]
    if given and all(plain_name(item) in plain for item in given):
        return True
    if any(_LAO.search(field) or 0 <= parse_number(field) <= 5 for field in fields):
        return False  # a row of data that happens to hold one of the names
    if len(fields) > 1 and ("label" in plain or _named_texts(fields, pairs=True)):
        return True
    if any(len(field) > 40 or re.search("[。，？！]", field) for field in fields):
        return False  # a sentence that happens to start with one
    beside = plain.intersection(_CHINESE_TEXT_NAMES) and plain.intersection(_OTHER_NAMES)
    return bool(beside or plain.intersection(_TEXT_NAMES)) and (not pairs or (bool(columns) and len(fields) > 1))


def _given_columns(columns: str, names: Sequence[str] | None, width: int, pairs: bool) -> list[int]:
    found = [find_column(item, names, width, "--columns") for item in columns.split(",")]
    if len(set(found)) < len(found):
        raise SimtoolError(f"--columns {columns} names one column twice. Give different columns.")
    if not 1 + pairs <= len(found) <= 3:
        raise SimtoolError(
            f"--columns {columns} must name {'two' if pairs else 'one or two'} texts, and then at most a label."
        )
    return found


def _texts_by_content(row: Sequence[str], among: Sequence[int], pairs: bool) -> Sequence[int]:
    if pairs and len(among) == 2:
        return among
    in_script = [i for i in among if _CHINESE_OR_LAO.search(row[i])]
    if len(in_script) >= 2:
        return in_script
    wordlike = [i for i in among if not is_number(row[i]) and not _CODE.fullmatch(row[i].strip())]
    filled = [i for i in wordlike if row[i].strip()]
    if pairs:
        return filled if len(filled) >= 2 else wordlike
    return [i for i in wordlike if filled and i <= filled[-1]] or among


def choose_columns(
    names: Sequence[str] | None, row: Sequence[str] | None, columns: str | None, pairs: bool
) -> tuple[tuple[int, ...], int | None]:
    """The text columns, and the label's if it is named. `row` is the first row of data, if there is one."""
    width = len(names or row or ())
    plain = [plain_name(name) for name in names or ()]
    label = next((plain.index(name) for name in _LABEL_NAMES if name in plain), None)
    if columns:
        given = _given_columns(columns, names, width, pairs)
        return tuple(given[:2]), given[2] if len(given) == 3 else None if label in given else label
    among = [i for i in range(width) if i != label and not (plain and plain[i] in _NOT_TEXT_NAMES)]
    texts: Sequence[int] = _named_texts(names or (), pairs)
    if row is None or len(row) < width:
        texts = texts or among[:2]  # no row of data, or one that is refused next
    else:
        texts = texts or _texts_by_content(row, among, pairs)
        if label is not None and _CHINESE_OR_LAO.search(row[label]) and any(is_number(row[i]) for i in texts):
            raise SimtoolError(
                f"the header puts the label in column {label + 1}, but the row has a text there and a number in "
                "place of a text. Mend the header, or number the columns, as in --columns 1,2,3."
            )
    if not texts or (pairs and len(texts) != 2):
        raise SimtoolError(
            f"cannot tell which of the columns {describe(range(width), names)} hold the texts. "
            "Name them, as in --columns 1,2, and add --header if the first row is one."
        )
    return tuple(texts), label
