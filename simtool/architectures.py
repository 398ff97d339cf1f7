"""The registry. A name stands for features/NAME.py and networks/NAME.py, which are imported on first use."""

from importlib import import_module
from typing import Any

from simtool.errors import SimtoolError

ARCHITECTURES = {
    "compact": "Compact",
    "sse": "SSE",
    "esim": "ESIM",
    "lattice": "Lattice",
    "crosslingual": "Crosslingual",
    "bert": "Bert",
}


def _find(folder: str, name: str, suffix: str) -> Any:
    if name not in ARCHITECTURES:
        raise SimtoolError(f"unknown architecture '{name}': choose one of {', '.join(ARCHITECTURES)}.")
    return getattr(import_module(f"simtool.{folder}.{name}"), ARCHITECTURES[name] + suffix)


def features_class(name: str) -> Any:
    return _find("features", name, "Features")


def network_class(name: str) -> Any:
    return _find("networks", name, "")
