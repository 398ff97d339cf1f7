"""An evaluation in words and tables, for the terminal and for the report."""

from typing import TextIO

from simtool import __version__
from simtool.matching.evaluation import Evaluation
from simtool.metrics import METRICS, RESAMPLES, Interval
from simtool.terminal import printable

Table = tuple[list[str], list[list[str]]]  # the header and the rows


def _figure(value: float | None, form: str = ".4f") -> str:
    return "–" if value is None else format(value, form)


def _span(interval: Interval | None, form: str = ".4f") -> str:
    return "–" if interval is None else " to ".join(format(end, form) for end in interval)


def headline(evaluation: Evaluation) -> str:
    system = evaluation.system
    matches = (system.metrics["tp"] or 0) + (system.metrics["fn"] or 0)
    judged = f"Model {system.name}" if system.fingerprint is not None else "The given scores"
    return f"{judged} at threshold {system.threshold:g}. Rows: {len(evaluation.pairs):,}; matches: {matches:,}."


def footnote(evaluation: Evaluation) -> str:
    return (
        f"Edit distance is cut at {evaluation.edit_distance.threshold:.4f}, its best for these rows. "
        f"{RESAMPLES:,} bootstrap samples, seed {evaluation.seed}, simtool {__version__}."
    )


def tables(evaluation: Evaluation) -> dict[str, Table]:
    """The tables by their titles."""
    ours, edits, baseline = evaluation.system.metrics, evaluation.edit_distance.metrics, evaluation.baseline
    found: dict[str, Table] = {
        "Metrics": (
            ["metric", "value", "95% interval", "edit distance"],
            [[name, _figure(ours[name]), _span(evaluation.intervals[name]), _figure(edits[name])] for name in METRICS],
        ),
        "Confusion": (
            ["labelled", "scored as a match", "scored as none"],
            [
                [label, *(f"{ours[count]:,} {count}" for count in counts)]
                for label, counts in (("match", ("tp", "fn")), ("non-match", ("fp", "tn")))
            ],
        ),
    }
    if baseline:
        rows = []
        for name, gain in evaluation.gains.items():
            test = [f"{gain.value:+.4f}", _span(gain.interval, "+.4f"), f"{gain.p:.3f}"] if gain else ["–"] * 3
            rows.append([name, _figure(baseline.metrics[name]), *test])
        found[f"Against the baseline {baseline.name}"] = (["metric", "baseline", "gain", "95% interval", "p"], rows)
    if evaluation.groups:
        shown = ("accuracy", "precision", "recall", "f1", "auc")
        found["By group"] = (
            ["group", "rows", *shown],
            [
                [value or "(empty)", f"{metrics['rows']:,}", *(_figure(metrics[name]) for name in shown)]
                for value, metrics in evaluation.groups.items()
            ],
        )
    return found


def print_summary(evaluation: Evaluation, stream: TextIO) -> None:
    from rich.console import Console
    from rich.table import Table as Grid

    width = None if stream.isatty() else 200
    console = Console(file=stream, width=width, markup=False, emoji=False, highlight=False)
    console.print(printable(headline(evaluation)), soft_wrap=True)
    for title, (header, rows) in tables(evaluation).items():
        grid = Grid(box=None, pad_edge=False)
        for index, name in enumerate(header):
            grid.add_column(name, justify="right" if index else "left", overflow="fold")
        for row in rows:
            grid.add_row(*(" ".join(printable(cell).split()) for cell in row))
        console.print(f"\n{printable(title)}", style="bold", soft_wrap=True)
        console.print(grid)
    console.print(f"\n{footnote(evaluation)}", style="dim", soft_wrap=True)
