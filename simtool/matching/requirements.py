"""Gates on an evaluation, such as `f1>=0.8` or `gain.auc.high>=0`."""

import operator
import re
from dataclasses import dataclass
from typing import Self

from simtool.errors import SimtoolError
from simtool.matching.evaluation import Evaluation
from simtool.metrics import COUNTS, METRICS

_COMPARISONS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"\s*([\w.]+)\s*(>=|<=|==|>|<)\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?)\s*")
_METRIC = "|".join(METRICS)
_NAME = re.compile(
    rf"{'|'.join(COUNTS)}|({_METRIC})(\.(low|high))?|gain\.({_METRIC})(\.(low|high|p))?|worst\.({_METRIC})"
)


@dataclass(frozen=True)
class Requirement:
    name: str
    comparison: str
    bound: float

    def __str__(self) -> str:
        return f"{self.name}{self.comparison}{self.bound:.10g}"

    @classmethod
    def parse(cls, text: str, *, has_baseline: bool = False, has_groups: bool = False) -> Self:
        form = _FORM.fullmatch(text.lower())
        if not form:
            raise SimtoolError(
                f"--require '{text}' is not a metric, a comparison and a number. "
                "Write it as 'f1>=0.8', in quotes, or the shell takes > for itself."
            )
        name = form[1]
        if not _NAME.fullmatch(name):
            raise SimtoolError(
                f"--require '{text}': there is no metric '{name}'. Choose from {', '.join(METRICS + COUNTS)}, "
                "or a form such as f1.low, gain.f1, gain.f1.low, gain.f1.p or worst.f1."
            )
        for prefix, flag, given in (("gain.", "--baseline", has_baseline), ("worst.", "--by", has_groups)):
            if name.startswith(prefix) and not given:
                raise SimtoolError(f"--require '{text}' needs {flag}. Add it.")
        return cls(name, form[2], float(form[3]))

    def value(self, evaluation: Evaluation) -> float:
        """The figure that is compared. An undefined one is an error: a gate never passes on nothing."""
        value = _look_up(self.name, evaluation)
        if value is None:
            raise SimtoolError(
                f"--require '{self}': {self.name} is undefined, because the labels or the answers are all alike"
                f"{' in some group' * self.name.startswith('worst.')}. Use rows of both classes, or another metric."
            )
        return value

    def holds(self, evaluation: Evaluation) -> bool:
        # Rounding far below any real difference keeps 0.85 - 0.8 from missing 0.05.
        return _COMPARISONS[self.comparison](round(self.value(evaluation), 12), self.bound)


def _look_up(name: str, evaluation: Evaluation) -> float | None:
    match name.split("."):
        case ["worst", metric]:
            values = [metrics[metric] for metrics in evaluation.groups.values()]
            return None if None in values else min(value for value in values if value is not None)
        case ["gain", metric, *part]:
            gain = evaluation.gains[metric]
            if gain is None:
                return None
            return {"": gain.value, "low": gain.interval[0], "high": gain.interval[1], "p": gain.p}["".join(part)]
        case [metric, end]:
            interval = evaluation.intervals[metric]
            return interval[end == "high"] if interval else None
    return evaluation.system.metrics[name]
