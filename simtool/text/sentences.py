"""Folded text into sentences."""

import re

_CLOSERS = "”’」』)》】»"
# A full stop ends nothing in a number, a name such as t.cn, or an abbreviation: Lao ones have no vowel (ສປປ., ດຣ.).
_ABBREVIATION = r"(?<![ກ-ໟ])[ກ-ຫຮ]{1,4}+(?<![ກ-ຮ]ວ[ກ-ຮ])\.|(?<![a-z])(?:[a-z]|mrs?|ms|dr|st|no|vs)\.|^[0-9]{1,2}\."
_BOUNDARY = re.compile(
    rf"{_ABBREVIATION}|(?P<end>(?:[。!?]|(?<!\.)\.(?![.0-9a-z]))[。!?.{_CLOSERS}]*(?:[\"'](?= |$))?)"
)


def sentences(folded: str) -> list[str]:
    """Split after 。, !, ? and a full stop, with any closing quotes."""
    ends = [match.end() for match in _BOUNDARY.finditer(folded) if match["end"]]
    pieces = (folded[start:end].strip() for start, end in zip([0, *ends], [*ends, len(folded)], strict=True))
    return [piece for piece in pieces if piece]
