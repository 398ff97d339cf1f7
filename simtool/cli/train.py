import shlex
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated, Any

import typer

from simtool.architectures import ARCHITECTURES, features_class
from simtool.cli import options
from simtool.formats.options import ReadOptions
from simtool.terminal import log

_SHOWN = ("accuracy", "precision", "recall", "f1", "auc")
_START = "What to start from"


def _print_folds(folds: list[dict[str, Any]]) -> None:
    columns = [[fold[name] for fold in folds] for name in _SHOWN]
    known = [[value for value in column if value is not None] for column in columns]
    rows = [(str(number), values) for number, values in enumerate(zip(*columns, strict=True), 1)]
    rows.append(("mean", tuple(mean(column) if column else None for column in known)))
    rows.append(("sd", tuple(stdev(column) if len(column) > 1 else None for column in known)))
    print("fold", *_SHOWN, sep="\t")
    for name, values in rows:
        print(name, *("" if value is None else f"{value:.4f}" for value in values), sep="\t")


def train(
    context: typer.Context,
    files: options.Files = None,
    model: Annotated[
        str | None, typer.Option(metavar="ARCH", help=f"The architecture: {', '.join(ARCHITECTURES)}.")
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="F", help="Pairs that choose the epoch and the cut; by default a split.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the model goes.")] = Path("model"),
    epochs: Annotated[int | None, typer.Option(min=1, help="The most passes over the rows.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; --set help lists them.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Keep rows with the same value on one side of any split.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", min=2, help="Print cross-validated metrics instead of writing a model.")
    ] = None,
    parent: Annotated[
        str | None, typer.Option("--from", metavar="M", rich_help_panel=_START, help="Adapt this model or built-in.")
    ] = None,
    vectors: Annotated[
        list[str] | None,
        typer.Option(metavar="[ROLE=]F", rich_help_panel=_START, help="Word vectors. Roles: char, word, zh, lo."),
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="F", rich_help_panel=_START, help="The words and senses of a lattice.")
    ] = None,
    words: Annotated[
        Path | None, typer.Option(metavar="F", rich_help_panel=_START, help="Words that are never split.")
    ] = None,
    stop_words: Annotated[
        Path | None, typer.Option(metavar="F", rich_help_panel=_START, help="Words to ignore; negators never are.")
    ] = None,
    embeddings: Annotated[
        list[str] | None,
        typer.Option(metavar="ENCODER", rich_help_panel=_START, help="Start from a Hugging Face encoder's embeddings."),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="ENCODER", rich_help_panel=_START, help="A sentence encoder that teaches the vector."),
    ] = None,
    text: Annotated[
        list[Path] | None,
        typer.Option(metavar="F", rich_help_panel=_START, help="Lines for --teacher; by default the pairs' texts."),
    ] = None,
    spans: Annotated[
        int, typer.Option(min=0, rich_help_panel=_START, help="Random pieces of each line that --teacher reads too.")
    ] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on where the same command was stopped.")] = False,
    force: options.Force = False,
    seed: options.Seed = 0,
    device: options.Device = options.AUTO,
    threads: options.Threads = None,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Train a model on labelled pairs, and write its folder.

    Labels are 0 and 1, soft (0 to 1, such as a teacher's scores) or graded (0 to 5). The epoch with the best dev AUC
    is kept, and calibrated so that 0.5 or more means a match.

    Example: simtool train --model compact pairs.tsv
    """
    if model and "help" in (assignments or ()):
        for key, value in vars(features_class(model).SETTINGS()).items():
            print(f"{key}={value}")
        return
    paths = options.inputs(context, files)

    from simtool.training import train as training
    from simtool.training.plan import Plan

    plan = Plan(
        files=paths,
        architecture=model,
        parent=parent,
        dev=dev,
        out=out,
        assignments=[*(assignments or ()), *([f"epochs={epochs}"] if epochs else ())],
        seed=seed,
        group=group,
        vectors=vectors or (),
        lexicon=lexicon,
        words=words,
        stop_words=stop_words,
        embeddings=embeddings or (),
        teacher=teacher,
        texts=text or (),
        spans=spans,
        reading=ReadOptions(columns, format, header, encoding, on_error),
        device=device,
        threads=threads,
        resume=resume,
        force=force,
    )
    if folds:
        if results := training.cross_validate(plan, folds):
            _print_folds(results)
    elif card := training.train(plan):
        metrics = ", ".join(f"{name} {card.dev[name]:.4f}" for name in _SHOWN if card.dev[name] is not None)
        log.info("dev, epoch %d: %s", card.training["best_epoch"], metrics)
        log.info("wrote %s. Next: simtool export-onnx %s", out, shlex.quote(str(out)))
