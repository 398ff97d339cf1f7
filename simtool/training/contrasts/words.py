"""Edits of one word: a negator, an opposite, another entity or an equivalent."""

import re
from random import Random

from simtool.text.negation import negations
from simtool.training.contrasts import tables
from simtool.training.contrasts.frames import rewrites
from simtool.training.contrasts.sentence import Sentence

_CLAUSE_END = re.compile("[,。?!;、 ]")
_YES_OR_NO = re.compile(r"[吗嘛]|(?<![什怎那这多要])么$|是否|能否|可否|(.)[不没]\1|[不没]有?$")
_PREDICATE = re.compile("会|能|可以|有|是|要|好吗|行吗")
_A_NOT_A = re.compile(r"(..?)[不没]\1")
_STUTTER = re.compile("[不没未别](?:有|要)?[不没未别]")
_EITHER = re.compile("还是|或")


def negate(sentence: Sentence, rng: Random) -> str | None:
    """Add or remove one negation. 可以退吗 and 不可以退吗 ask the same, so a question's own verb is left alone."""
    text = sentence.text
    for start, end, new in rewrites("negation", sentence, rng):
        head = _CLAUSE_END.split(text[:start])[-1] + text[start:end]
        rest = _CLAUSE_END.split(text[end:], maxsplit=1)[0]
        if _YES_OR_NO.search(head + rest) and (_PREDICATE.search(head) or not _PREDICATE.search(rest)):
            continue
        edited = sentence.replaced(start, end, new)
        if abs(negations(edited) - negations(text)) == 1 and not _STUTTER.search(edited):
            return edited
    return None


def _replace(sentence: Sentence, table: tables.Replacements, rng: Random, *, differs: bool) -> str | None:
    text, spans = sentence.text, sentence.find(table)
    rng.shuffle(spans)
    for start, end in spans:
        old = text[start:end]
        new = rng.choice(table[old])
        if differs and (new in text or old in new):
            continue  # the text may name both, as in 买还是卖
        if _A_NOT_A.search(text, max(start - 3, 0), end + 3):
            continue
        if text[start - 1 : start] == new[0] or text[end : end + 1] == new[-1]:
            continue
        return sentence.replaced(start, end, new)
    return None


def oppose(sentence: Sentence, rng: Random) -> str | None:
    """A text that offers a choice, as in 是大还是小, is left alone."""
    if _EITHER.search(sentence.text):
        return None
    return _replace(sentence, tables.opposites(), rng, differs=True)


def change_entity(sentence: Sentence, rng: Random) -> str | None:
    return _replace(sentence, tables.entities().others, rng, differs=True)


def reword(sentence: Sentence, rng: Random) -> str | None:
    return _replace(sentence, tables.equivalents(), rng, differs=False)
