"""The `eval` command."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions
from simtool.terminal import log


def eval(
    context: typer.Context,
    files: options.Files = None,
    model: options.Model = None,
    scores: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Judge the scores in this column instead of a model.")
    ] = None,
    threshold: Annotated[float, typer.Option(metavar="T", help="The lowest score of a match.")] = 0.5,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="TEST", help="Exit 1 unless this holds, as in 'f1>=0.8'. May be given several times."),
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also give the metrics for each value here.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="M", help="Compare with this model by a paired bootstrap test.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object instead of tables.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="F.html", help="Write a page with curves and the worst errors.")
    ] = None,
    seed: options.Seed = 0,
    device: options.Device = options.AUTO,
    threads: options.Threads = None,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Judge a model on labelled pairs, with 95% intervals and an edit-distance baseline.

    --require tests accuracy, precision, recall, f1, mcc, auc, spearman, or a count: rows, tp, fp, fn, tn.
    f1.low and f1.high are the ends of an interval. With --baseline there are gain.f1, gain.f1.low, gain.f1.high
    and gain.f1.p; with --by, worst.f1.

    Example: simtool eval test.tsv --model model.onnx --require 'f1>=0.8' --report report.html
    """
    from simtool.formats.labels import read_labelled
    from simtool.formats.output import check_outputs
    from simtool.formats.safe import whole_file
    from simtool.matching.evaluation import evaluate
    from simtool.matching.report import report as render
    from simtool.matching.requirements import Requirement
    from simtool.matching.summary import print_summary
    from simtool.scoring.loading import choose_model

    if model and scores:
        context.fail("Give --model or --scores, not both. To compare them, give the model as --baseline.")
    if not math.isfinite(threshold) or not (scores or 0 <= threshold <= 1):
        context.fail(f"--threshold is {threshold:g}, but a model's scores run from 0 to 1.")
    if "" in (model, baseline, scores):  # an unset shell variable must not make a gate judge something else
        context.fail("--model, --baseline and --scores cannot be empty.")
    gates = [Requirement.parse(text, has_baseline=bool(baseline), has_groups=bool(by)) for text in require or ()]
    paths = options.inputs(context, files)
    check_outputs([report], [*paths, *(Path(choose_model(name)) for name in (model, baseline))])
    reading = ReadOptions(columns, format, header, encoding, on_error)
    pairs = read_labelled(paths, reading, soft=False, column=by, scores=scores, scored=not scores)
    result = evaluate(pairs, model, baseline=baseline, threshold=threshold, seed=seed, device=device, threads=threads)

    verdicts = [{"test": str(gate), "value": gate.value(result), "passed": gate.holds(result)} for gate in gates]
    if report:
        with whole_file(report) as stream:
            stream.write(render(result).encode(errors="backslashreplace"))
    if as_json:
        print(json.dumps(result.as_json() | {"requirements": verdicts}, ensure_ascii=False))
    else:
        print_summary(result, sys.stdout)
    failed = [gate for gate in gates if not gate.holds(result)]
    for gate in failed:
        log.error("simtool: --require '%s' failed: %s is %.6g.", gate, gate.name, gate.value(result))
    if failed:
        raise typer.Exit(1)
