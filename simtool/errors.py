"""The error that users see, and the message for a missing extra."""

EXTRAS = {
    "train": ("torch", "gensim", "numba", "onnx", "onnxscript", "OpenHowNet", "safetensors", "scipy"),
    "bert": ("sentence_transformers", "transformers"),
    "lao": ("laonlp", "pythainlp"),
}


class SimtoolError(Exception):
    """Bad usage or input. The message names the place, the cause and the fix."""


def missing_extra(error: ModuleNotFoundError) -> SimtoolError | None:
    """The advice for a failed import, if one of our extras provides the module."""
    module = (error.name or "").partition(".")[0]
    for extra, modules in EXTRAS.items():
        if module in modules:
            return SimtoolError(
                f"this needs {module}, which the '{extra}' extra provides. "
                f"In a clone of simtool, run: pip install '.[{extra}]'"
            )
    return None
