"""An architecture's settings: their defaults and limits, and `--set KEY=VALUE`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from simtool.errors import SimtoolError

_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


def number(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


def choice(default: str, *others: str) -> Any:
    return field(default=default, metadata={"choices": (default, *others)})


@dataclass(frozen=True)
class Settings:
    """What the training loop reads. An architecture adds its own fields, and may give these other defaults."""

    epochs: int = number(10, 1, 10_000)
    batch: int = number(64, 1, 65_536)
    rate: float = number(0.001, 0, 1e6)
    table_pace: float = number(1.0, 0, 1000)  # the rate of the embedding tables, as a multiple of `rate`
    schedule: str = choice("halving", "one-cycle", "constant")  # halving: every second epoch
    weight_decay: float = number(0.0, 0, 1)
    patience: int = number(3, 1, 10_000)  # epochs without a better dev AUC before training stops
    negatives: int = number(0, 0, 100)  # non-matches drawn afresh for each match in each epoch
    dropout: float = number(0.1, 0, 0.95)

    def __post_init__(self) -> None:
        limits = {
            item.name: item.metadata
            for owner in reversed(type(self).__mro__[:-1])
            for item in fields(owner)
            if item.metadata
        }
        for key, limit in limits.items():
            value = getattr(self, key)
            if "choices" in limit and value not in limit["choices"]:
                raise SimtoolError(f"{key}={value}: choose one of {', '.join(limit['choices'])}.")
            if "range" in limit and not limit["range"][0] <= value <= limit["range"][1]:
                raise SimtoolError(f"{key}={value}: give a number from {limit['range'][0]} to {limit['range'][1]}.")

    def changed(self, assignments: Iterable[str]) -> Self:
        """A copy with `KEY=VALUE` assignments applied."""
        current = vars(self)
        changes: dict[str, Any] = {}
        for assignment in assignments:
            name, equals, text = assignment.partition("=")
            key = name.strip().replace("-", "_")
            if not equals or key not in current:
                listed = ", ".join(f"{key}={value}" for key, value in current.items())
                raise SimtoolError(f"--set {assignment}: expected KEY=VALUE. The settings, as they stand: {listed}")
            kind = type(current[key])
            try:
                changes[key] = _SWITCH[text.lower()] if kind is bool else kind(text)
            except (KeyError, ValueError):
                wanted = {bool: "on or off", int: "a whole number", float: "a number"}[kind]
                raise SimtoolError(f"--set {assignment}: {key} takes {wanted}.") from None
        return replace(self, **changes)
