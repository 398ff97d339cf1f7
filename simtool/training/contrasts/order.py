"""Swaps of two nouns: those that swap their roles, and those that change nothing."""

import re
from collections.abc import Iterator
from itertools import groupby
from random import Random
from typing import NamedTuple

from simtool.training.contrasts.sentence import Sentence, Token
from simtool.training.contrasts.tables import entities

_FARTHEST = 8  # characters between the two
_CONJUNCTION = re.compile("和|与|跟|及|以及|或|或者|还是|、|vs")
# With these the two may well stand in the same relation to each other.
_MUTUAL = re.compile(
    "[和与跟及或同是离距像似配加连接通见遇婚嫁娶恋识炒炖拌煮]|一样|一起|等于|相当|对[比战阵应]|vs|绑|关联|合作"
)
_DISTANCE = re.compile("多远|距离|公里|千米|里程|时差|多少米")
_LINKS = {
    "H": re.compile("[把被给比对向替帮让为欠叫请找问]"),
    "L": re.compile("[到至飞去往回来发寄比属]|^在$"),
    "T": re.compile("[到至比]|[改换]成"),
    "N": re.compile(
        "[转换兑变改译][成为到入]?了?$|[寄传送导存充移贴制放装]?[到至给]了?$|比$|不如|[大小高低多少优属]于|超过|导[入致]|引起|造成"
        "|取代|代替|替代|收购|打败|战胜|击败|包[括含]|依赖|影响|控制|还$|[被把]$|投屏|怕$"
    ),
}
_LINKS["K"] = re.compile("|".join(_LINKS[tag].pattern for tag in "HLN"))
_PRONOUN = re.compile("[我你您他她]们?")
_CLAUSE_END = re.compile("[吗呢了吧]?(?:$|[,。?! ])")
_TOGETHER = re.compile("[的有是都哪谁那之一在能可会要怎什同区关比吗呢好啊]|相比|差|$|[,。?!、 ]")


class _Phrase(NamedTuple):
    tag: str
    text: str
    span: tuple[int, int]
    first: int  # the numbers of its tokens
    last: int


def _phrases(sentence: Sentence) -> Iterator[_Phrase]:
    """Runs of nouns of one sort."""
    for tag, run in groupby(enumerate(sentence.tokens), key=lambda item: item[1].tag):
        if tag in _LINKS:
            tokens = list(run)
            start, end = tokens[0][1].start, tokens[-1][1].end
            if len(tokens) <= 3:
                yield _Phrase(tag, sentence.text[start:end], (start, end), tokens[0][0], tokens[-1][0])


def _trimmed(sentence: Sentence, left: _Phrase, right: _Phrase) -> _Phrase:
    """The right phrase, or just its first word if that is the left one's like: 美元兑人民币汇率."""
    word, _, start, end = sentence.tokens[right.first]
    head = right._replace(text=word, span=(start, end), last=right.first)
    return head if _same_class(left, head) else right


def _neighbours(sentence: Sentence) -> Iterator[tuple[_Phrase, list[Token], _Phrase]]:
    """Each phrase with the next one of its sort, if that is near, and the tokens between them."""
    phrases = list(_phrases(sentence))
    for index, left in enumerate(phrases):
        for right in phrases[index + 1 : index + 4]:
            if left.tag == right.tag or ("K" in (left.tag, right.tag) and "T" not in (left.tag, right.tag)):
                if 0 < right.span[0] - left.span[1] <= _FARTHEST and not (
                    left.text in right.text or right.text in left.text
                ):
                    yield left, sentence.tokens[left.last + 1 : right.first], _trimmed(sentence, left, right)
                break


def _same_class(left: _Phrase, right: _Phrase) -> bool:
    classes = entities().classes
    return left.text in classes and right.text in classes and not classes[left.text].isdisjoint(classes[right.text])


def _opens_clause(sentence: Sentence, phrase: _Phrase) -> bool:
    before = sentence.tokens[phrase.first - 1] if phrase.first else None
    return before is None or before.tag in "PT" or before.word in ("是", "请问", "为什么")


def _have_roles(sentence: Sentence, left: _Phrase, between: list[Token], right: _Phrase, any_verb: bool) -> bool:
    link, tags = "".join(token.word for token in between), "".join(token.tag for token in between)
    pronoun = any(_PRONOUN.match(phrase.text) for phrase in (left, right))
    if "P" in tags or _MUTUAL.search(link) or "什么" in link:
        return False
    if link == "的":  # 妈妈的朋友
        return left.tag == right.tag == "H" and not pronoun
    if "K" in (left.tag, right.tag) and (pronoun or len(between) > 3 or tags[0] in "HLN"):
        return False  # the segmenter takes many unknown words for names
    if left.tag != "H" and (link.endswith("的") or tags[-1] in "HLKNMA"):
        return False
    sort = right.tag if left.tag == "K" else left.tag
    if _LINKS[sort].search(link):
        return True
    if "V" not in tags or sort == "T" or link[0] == "的":
        return False
    if sort == "H" or _same_class(left, right):
        return True
    whole = _opens_clause(sentence, left) and _CLAUSE_END.match(sentence.text, right.span[1])
    return any_verb and bool(whole) and bool(re.fullmatch("[DO]{0,2}VO?", tags)) and not re.search("怎|如何", link)


def swap_roles(sentence: Sentence, rng: Random, any_verb: bool = False) -> str | None:
    """Swap two nouns that a verb or a preposition puts in different roles. `any_verb` allows unlikely results."""
    if _DISTANCE.search(sentence.text):
        return None
    spans = [
        (found[0].span, found[2].span) for found in _neighbours(sentence) if _have_roles(sentence, *found, any_verb)
    ]
    return sentence.swapped(*rng.choice(spans)) if spans else None


def _are_peers(sentence: Sentence, left: _Phrase, between: list[Token], right: _Phrase) -> bool:
    if len(between) != 1 or not _CONJUNCTION.fullmatch(between[0].word) or "分别" in sentence.text:
        return False
    before = sentence.tokens[left.first - 1] if left.first else None
    if before and (before.tag in "HLKNMA" or before.word == "的"):
        return False  # it may belong to the first of the two alone
    if left.tag == "H" and between[0].word in "和跟与":  # 我跟他说 has roles
        return bool(re.match("都|一起|是|的区别|有什么|谁|哪|之间|结婚|吵架|分手", sentence.text[right.span[1] :]))
    if _same_class(left, right):
        return True
    return (
        _opens_clause(sentence, left) and left.tag == right.tag and bool(_TOGETHER.match(sentence.text, right.span[1]))
    )


def swap_peers(sentence: Sentence, rng: Random) -> str | None:
    """Swap the two sides of 和, 或 or 还是."""
    if not _CONJUNCTION.search(sentence.text):
        return None
    spans = [(found[0].span, found[2].span) for found in _neighbours(sentence) if _are_peers(sentence, *found)]
    return sentence.swapped(*rng.choice(spans)) if spans else None
