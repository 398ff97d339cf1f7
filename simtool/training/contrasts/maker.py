"""Choosing and combining the edits that make a text's contrasts."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from simtool.text.fold import fold
from simtool.text.script import has_chinese, has_lao
from simtool.training.contrasts import order, quantities, words
from simtool.training.contrasts.frames import rewrite
from simtool.training.contrasts.sentence import Sentence


class Contrast(NamedTuple):
    text: str
    match: bool
    kind: str  # of its main edit


class _Rule(NamedTuple):
    kind: str
    weight: float  # high for the edits that few texts allow, so that those texts get them
    edit: Callable[[Sentence, Random], str | None]


_CHANGES = (
    _Rule("order", 30, order.swap_roles),
    _Rule("order", 12, partial(rewrite, "roles")),
    _Rule("order", 3, quantities.swap_numbers),
    _Rule("order", 0.5, partial(order.swap_roles, any_verb=True)),
    _Rule("number", 8, quantities.change_number),
    _Rule("opposite", 4, words.oppose),
    _Rule("negation", 4, words.negate),
    _Rule("entity", 2, words.change_entity),
    _Rule("other-question", 1, partial(rewrite, "other-question")),
)
_HARMLESS = (
    _Rule("harmless-order", 30, order.swap_peers),
    _Rule("harmless-order", 8, partial(rewrite, "harmless-order")),
    _Rule("same-number", 12, quantities.respell_number),
    _Rule("same-number", 12, partial(rewrite, "same-number")),
    _Rule("question-form", 6, partial(rewrite, "question-form")),
    _Rule("rewording", 4, partial(rewrite, "rewording")),
    _Rule("rewording", 3, words.reword),
    _Rule("politeness", 1.5, partial(rewrite, "politeness")),
)
# How many harmless edits follow the main one. They follow under both labels, so that the size of a change says little.
_FURTHER_EDITS = (0, 0, 0, 0, 0, 1, 1, 1, 1, 2)
_TRIES = 3  # for each contrast, since an edit may repeat an earlier one


def _edit(sentence: Sentence, rules: list[_Rule], rng: Random) -> tuple[str, _Rule] | None:
    """Apply one rule, drawn by weight among those that fit. Those that do not fit are removed from `rules`."""
    while rules:
        (rule,) = rng.choices(rules, [rule.weight for rule in rules])
        if (text := rule.edit(sentence, rng)) and text != sentence.text:
            return text, rule
        rules.remove(rule)
    return None


def _polish(text: str, used: Sequence[_Rule], rng: Random) -> str:
    rules = [rule for rule in _HARMLESS if rule not in used]
    for _ in range(rng.choice(_FURTHER_EDITS)):
        if not (edited := _edit(Sentence(text), rules, rng)):
            break
        text = edited[0]
        rules.remove(edited[1])
    return text


def make_contrasts(text: str, copies: int = 2, seed: int = 0) -> list[Contrast]:
    """At most `copies` folded variants of a Chinese text, matches and non-matches by turns.

    The result depends on the folded text and the seed alone.
    """
    sentence = Sentence(fold(text))
    if not has_chinese(sentence.text) or has_lao(sentence.text):
        return []
    rng = Random(f"{seed} {sentence.text}".encode(errors="replace"))
    rules = {False: list(_CHANGES), True: list(_HARMLESS)}
    made = {sentence.text: Contrast(sentence.text, True, "")}
    match, misses = rng.random() < 0.5, 0
    for _ in range(copies):
        match, misses = not match, misses + 1
        for _ in range(_TRIES):
            if not (edited := _edit(sentence, rules[match], rng)):
                break
            if (new := _polish(edited[0], edited[1:], rng)) not in made:
                made[new], misses = Contrast(new, match, edited[1].kind), 0
                break
        if misses > _TRIES:
            break
    return list(made.values())[1:]
