"""Regenerate the Traditional-to-Simplified tables from OpenCC's data: python tools/simplified_tables.py

A change to the tables changes what models see, so raise FOLD_VERSION with it.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jieba
import opencc

BUILTIN = Path(__file__).parent.parent / "simtool" / "builtin"
OPENCC = Path(opencc.__file__).parent / "clib"

# Characters that their neighbours decide: what each becomes as a rule, and what it becomes in some phrases.
UNDECIDED = {"乾": "乾干", "著": "着著", "藉": "藉借", "瞭": "瞭了", "徵": "征徵", "覆": "覆复", "吒": "吒咤"}
UNDECIDED |= {"畫": "画划", "鍊": "炼链", "帐": "账帐", "彷": "彷仿", "俱": "俱具"}
SIMPLIFIED_TOO = "薹袷"
OUR_CHARACTERS = {"暱": "昵", "揹": "背", "甦": "苏", "伕": "夫"}
OUR_PHRASES = {"设计畫": "设计画", "叱吒": "叱咤", "反覆": "反复", "重覆": "重复", "家俱": "家具"}
KEPT_PHRASES = "覆盖 俱乐 俱全 帐篷 帐蓬 蚊帐 营帐 帐幕 帐幔 帐子 纱帐 幔帐 帷帐 军帐 所著 著有"
COMMON = 10  # the count in jieba's dictionary from which 著 stays in a word
LONGEST_PHRASE = 3


def dictionary(name: str) -> dict[str, str]:
    """One of OpenCC's dictionaries, with the first choice for each key."""
    with tempfile.TemporaryDirectory() as folder:
        source, text = OPENCC / "share" / "opencc" / f"{name}.ocd2", Path(folder, "text")
        subprocess.run(
            [OPENCC / "bin" / "opencc_dict", "-i", source, "-o", text, "-f", "ocd2", "-t", "text"], check=True
        )
        return {fields[0]: fields[1] for fields in map(str.split, text.read_text("utf-8").splitlines())}


def characters() -> dict[str, str]:
    table = dictionary("TSCharacters") | OUR_CHARACTERS
    for variant, standard in (dictionary("TWVariantsRev") | dictionary("HKVariantsRev")).items():
        if not variant.encode("gb2312", "ignore"):
            table.setdefault(variant, table.get(standard, standard))
    table = {old: table.get(new, new) for old, new in table.items() if old not in {*UNDECIDED, *SIMPLIFIED_TOO}}
    return {old: new for old, new in table.items() if old != new}


def spellings() -> Iterator[tuple[str, str]]:
    """Phrases as they may be written, and in Simplified script. A later one overrules an earlier one."""
    counts, _ = jieba.Tokenizer.gen_pfdict(jieba.Tokenizer().get_dict_file())
    for word, count in counts.items():
        written, usual = word.replace("着", "著"), word.replace("著", "着")
        likelier = max(usual, written, key=lambda spelling: counts.get(spelling, 0))
        if written != usual and count >= (COMMON if likelier == written else 1):
            yield written, likelier
    for written, kept in dictionary("TWVariantsRevPhrases").items():
        if "著" in kept and len(kept) > 2:
            yield written, kept
    yield from ((written, simplified) for simplified, written in dictionary("STPhrases").items() if "乾" in written)
    yield from ((written, simplified.replace("帐", "账")) for written, simplified in dictionary("TSPhrases").items())
    yield from ((phrase, phrase) for phrase in KEPT_PHRASES.split())
    yield from OUR_PHRASES.items()


def phrases(table: dict[str, str]) -> dict[str, str]:
    simplify, found = str.maketrans(table), {}
    for written, simplified in spellings():
        written = written.translate(simplify)
        if 2 <= len(written) <= LONGEST_PHRASE and not UNDECIDED.keys().isdisjoint(written):
            pairs = zip(written, simplified, strict=True)
            found[written] = "".join(new if new in UNDECIDED.get(old, "") else old for old, new in pairs)
    return {old: choices[0] for old, choices in UNDECIDED.items()} | dict(sorted(found.items()))


def main() -> None:
    table = characters()
    changed = sorted(table)
    lines = ("".join(changed), "".join(table[old] for old in changed), "".join(UNDECIDED))
    (BUILTIN / "simplified-characters.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    rows = (f"{old}\t{new}\n" for old, new in phrases(table).items())
    (BUILTIN / "simplified-phrases.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
