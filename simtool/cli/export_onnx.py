import shlex
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.terminal import log


def export_onnx(
    model: Annotated[Path, typer.Argument(metavar="FOLDER", help="A model folder.")] = Path("model"),
    out: Annotated[Path, typer.Option(metavar="F", help="Where the export goes.")] = Path("model.onnx"),
    int8: Annotated[bool, typer.Option("--int8", help="A quarter of the size; compact also runs faster.")] = False,
    sample: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Typical pairs on which --int8 sets its scales and measures its drift."),
    ] = None,
    force: options.Force = False,
    threads: options.Threads = None,
) -> None:
    """Turn a model folder into one file that scores raw text, with no need of torch.

    The export is compared with torch at several batch sizes and lengths, and is not written if they differ.

    Example: simtool export-onnx model --out model.onnx --int8
    """
    from simtool.training import export

    details = export.export_onnx(model, out, int8=int8, sample=sample, force=force, threads=threads)
    if drift := details.get("drift"):
        log.info(
            "drift from the float model on %d %s pairs: mean %.4f, max %.4f, %d decisions changed",
            *(
                drift["pairs"],
                "sample" if sample else "made-up",
                drift["mean"],
                drift["max"],
                drift["changed_decisions"],
            ),
        )
    log.info("wrote %s. Next: simtool score --model %s pairs.tsv", out, shlex.quote(str(out)))
