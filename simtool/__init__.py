"""Tells whether two short texts mean the same, in Chinese and between Chinese and Lao."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simtool.errors import SimtoolError

if TYPE_CHECKING:
    import os

    from simtool.scoring.scorer import Scorer

__version__ = "0.1.0"
__all__ = ["SimtoolError", "__version__", "load"]


def load(model: str | os.PathLike[str] | None = None, *, device: str = "auto", threads: int | None = None) -> Scorer:
    """Open an .onnx file, a model folder or a built-in ("zh", "zh-lo"). The default is $SIMTOOL_MODEL, or else "zh"."""
    from simtool.scoring.loading import load_scorer

    return load_scorer(model, device=device, threads=threads)
