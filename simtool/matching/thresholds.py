"""Default cuts, fitted to the built-in models by `python -m benchmarks.matching_quality --fit DATA`."""

from simtool.errors import SimtoolError

SEARCH_THRESHOLD = 0.55
SEARCH_NEARNESS = 20.0  # the weight of the cosine beside the log-odds of the score, when answers are chosen
DEDUPE_THRESHOLD = 0.955
MINE_THRESHOLD = 0.5
MINE_MARGIN = 1.0


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise SimtoolError(f"the threshold is {threshold:g}, but scores run from 0 to 1.")
