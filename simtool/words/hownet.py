"""HowNet's senses, from a `word⇥sememes` file, the classic glossary or the OpenHowNet library."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from simtool.errors import SimtoolError
from simtool.formats.streams import name_of
from simtool.formats.wordlists import read_fields
from simtool.text.fold import fold

LIBRARY = "openhownet"

_DEFINED_SEMEME = re.compile(r'\|([^\s,;:|{}()"]+)')  # the Chinese name in `human|人`
_GLOSSARY_ROW = re.compile(r"(?P<word>.+?)\s+[A-Z]+\s+(?P<definition>(?:\{|\S*\|).*|[a-z]+)")
_SEMEME_NAMES = {"sememe", "sememes", "sense", "senses", "definition", "def", "义原"}


def _sememes(definition: str) -> list[str]:
    """Plain lists have no English names, and the glossary's roles, such as {agent}, no Chinese ones."""
    return _DEFINED_SEMEME.findall(definition) or re.findall(r"[^\s,;，{}]+", definition)


def _from_file(path: Path) -> Iterator[tuple[str, list[str]]]:
    rows = list(read_fields(path))
    header = next((number for number, fields in rows[:3] if fields[1:] and fields[-1].lower() in _SEMEME_NAMES), 0)
    for number, fields in rows:
        if number <= header:
            continue
        if row := _GLOSSARY_ROW.fullmatch(" ".join(" ".join(fields).split())):
            yield row["word"], _sememes(row["definition"])
        elif len(fields) == 2 and not fields[1].isdecimal():
            yield fields[0], _sememes(fields[1])
        else:
            raise SimtoolError(
                f"{name_of(path)}, line {number}: this is not a HowNet sense. "
                "Each line needs a word, a tab and its sememes, or the three columns of HowNet's glossary."
            )


def _from_library() -> Iterator[tuple[str, list[str]]]:
    import OpenHowNet

    with redirect_stdout(io.StringIO()):  # it prints when it loads, and only prints when it cannot
        library = OpenHowNet.HowNetDict()
    if not hasattr(library, "zh_map"):
        raise SimtoolError(
            f"OpenHowNet has no data in {OpenHowNet.Download.OPENHOWNET_RESOURCE_PATH}. Fetch it with "
            "python -c 'import OpenHowNet; OpenHowNet.download()', or give --hownet a file of senses."
        )
    for word, senses in library.zh_map.items():
        for sense in sorted(senses, key=lambda sense: int(sense.No)):
            yield word, [sememe.zh for sememe in sense.sememes]


def read_hownet(source: Path | str) -> dict[str, tuple[tuple[str, ...], ...]]:
    """The distinct senses of each folded word, each as its sememes' Chinese names.

    The source is a file, or the string `openhownet` for the library.
    """
    senses: dict[str, dict[frozenset[str], tuple[str, ...]]] = {}
    for word, sememes in _from_library() if source == LIBRARY else _from_file(Path(source)):
        if sememes and (folded := fold(word)):
            senses.setdefault(folded, {}).setdefault(frozenset(sememes), tuple(dict.fromkeys(sememes)))
    if not senses:
        raise SimtoolError(f"{source} holds no senses. Give --hownet a file with a word and its sememes on each line.")
    return {word: tuple(distinct.values()) for word, distinct in senses.items()}
