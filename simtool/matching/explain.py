"""Why a pair has its score: each span is left out in turn, and the pair is scored again. That works for any model."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from simtool.errors import SimtoolError
from simtool.scoring.scorer import Scorer
from simtool.terminal import printable
from simtool.text.fold import fold
from simtool.text.script import language
from simtool.text.segment import Segmenter

NOTABLE = 0.2  # the least effect that is worth showing
_MOST_SPANS = 40  # of one text; in a longer one, a span has several words
_MOST_LISTED = 8
_SMALLEST = 0.00005  # half a printed score's last digit, which stands for 0 in odds


@dataclass(frozen=True)
class Span:
    text: str
    shared: bool  # whether the other text has it too
    without: float  # the pair's score when it is left out
    effect: float  # what it adds to the log-odds of a match


@dataclass(frozen=True)
class Side:
    name: str
    text: str
    tokens: list[str]  # as the model sees them
    unknown: list[str]
    spans: list[Span]  # of the folded text


@dataclass(frozen=True)
class Explanation:
    model: str
    score: float
    sides: tuple[Side, Side]
    rule: str | None  # why the network was not asked, if it was not

    @property
    def verdict(self) -> str:
        return "match" if self.score >= 0.5 else "no match"

    def strongest(self, sign: int) -> list[tuple[Side, Span]]:
        """The spans that raise the score (1) or lower it (-1), the strongest first."""
        found = [(side, span) for side in self.sides for span in side.spans if sign * span.effect >= NOTABLE]
        return sorted(found, key=lambda item: -sign * item[1].effect)[:_MOST_LISTED]


def _cut(folded: str) -> list[str]:
    """Words, each with the spaces after it, so that together they are the text."""
    starts, end = [], 0
    for word in Segmenter().cut(folded):
        starts.append(folded.index(word, end))
        end = starts[-1] + len(word)
    step = -(-len(starts) // _MOST_SPANS) or 1
    return [folded[start:stop] for start, stop in pairwise([*starts[::step], len(folded)])]


def _rule(first: str, second: str, languages: str) -> str | None:
    if not (first and second):
        return "An empty text scores 0."
    if languages == "zh":
        return "The texts are equal after folding." if first == second else None
    if {language(first), language(second)} != {"zh", "lo"}:
        return "This model gives 0 unless one text is Chinese and the other is Lao."
    return None


def _log_odds(score: float) -> float:
    score = min(max(score, _SMALLEST), 1 - _SMALLEST)
    return float(np.log(score / (1 - score)))


def explain(first: str, second: str, scorer: Scorer) -> Explanation:
    scores, refusals = scorer.judge([first], [second])
    for reason in refusals.values():
        raise SimtoolError(f"cannot score the pair: {reason}.")
    score, rule = float(scores[0]), _rule(fold(first), fold(second), scorer.card.languages)

    def side(name: str, text: str, other: str) -> Side:
        parts = _cut(fold(text))
        shortened = ["".join(parts[:place] + parts[place + 1 :]) for place in range(len(parts))]
        if rule or len(parts) == 1:  # a text's only word cannot be left out
            without = [score] * len(parts)
        else:
            without = scorer.judge(shortened, [other] * len(parts))[0].tolist()
        spans = [
            Span(part, part.strip() in other, rest, _log_odds(score) - _log_odds(rest))
            for part, rest in zip(parts, without, strict=True)
        ]
        tokens = scorer.tokens(text)
        unknown = dict.fromkeys(token for token, known in tokens if not known)
        return Side(name, text, [token for token, _ in tokens], list(unknown), spans)

    return Explanation(scorer.name, score, (side("A", first, fold(second)), side("B", second, fold(first))), rule)


def as_text(found: Explanation) -> str:
    """The explanation for a terminal."""
    lines = [f"score    {found.score:.4f}  {found.verdict}", f"model    {found.model}"]
    for side in found.sides:
        lines += ["", f"text {side.name}   {side.text}", f"tokens   {' '.join(side.tokens) or '(none)'}"]
        lines.append(f"unknown  {' '.join(side.unknown) or '(none)'}")
    if found.rule:
        lines += ["", found.rule]
    for sign, verb in () if found.rule else ((1, "raises"), (-1, "lowers")):
        rows = [
            f"  {side.name}  {span.effect:+6.1f}  {span.without:7.4f}  {span.text.strip()}{'  (in both)' * span.shared}"
            for side, span in found.strongest(sign)
        ]
        lines += ["", f"{verb} the score", *(["     effect  without  span", *rows] if rows else ["  (nothing)"])]
    return "\n".join(printable(line).replace("\n", "\\n") for line in lines)
