from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions
from simtool.matching.thresholds import MINE_MARGIN, MINE_THRESHOLD

_INPUT = "Input"


def mine(
    zh: Annotated[Path, typer.Argument(metavar="ZH", help="Chinese sentences, one a row; '-' reads stdin.")],
    lo: Annotated[Path, typer.Argument(metavar="LO", help="Lao sentences, in any order.")],
    threshold: Annotated[float, typer.Option(metavar="T", help="The least score of a translation.")] = MINE_THRESHOLD,
    margin: Annotated[
        float, typer.Option(metavar="R", help="How many times nearer than its neighbours a partner must be.")
    ] = MINE_MARGIN,
    model: options.Model = None,
    device: options.Device = options.AUTO,
    threads: options.Threads = None,
    zh_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", rich_help_panel=_INPUT, help="The text of ZH, by name or number.")
    ] = None,
    lo_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", rich_help_panel=_INPUT, help="The text of LO, by name or number.")
    ] = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Find the translations among Chinese and Lao sentences.

    Writes the Chinese sentence, the Lao one and their score, with tabs between them, in the order of ZH. Each sentence
    is used at most once.

    Example: simtool mine examples/sentences-zh.txt examples/sentences-lo.txt
    """
    from simtool.formats.joined import tab_separated
    from simtool.matching.columns import check_one_stdin, read_column
    from simtool.matching.mine import find_translations
    from simtool.scoring.loading import load_scorer

    def sentences(path: Path, column: str | None, flag: str) -> list[str]:
        rows = read_column(path, ReadOptions(column, format, header, encoding, on_error), flag)
        return [text for batch in rows for text in batch.texts[0]]

    check_one_stdin(zh, lo)
    scorer = load_scorer(model, device=device, threads=threads, first_pair=("中文", "ລາວ"))
    chinese, lao = sentences(zh, zh_column, "--zh-column"), sentences(lo, lo_column, "--lo-column")
    for found in find_translations(chinese, lao, scorer, threshold, margin, threads=threads):
        print(tab_separated([chinese[found.zh], lao[found.lo], f"{found.score:.4f}"]))
