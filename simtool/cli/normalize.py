"""The `normalize` command."""

import sys
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def normalize(
    context: typer.Context,
    files: options.Files = None,
    drop_symbols: Annotated[
        bool, typer.Option("--drop-symbols", help="Remove punctuation, symbols and emoji; -5%, 1.5 and C++ stay.")
    ] = False,
    drop_garbled: Annotated[
        bool, typer.Option("--drop-garbled", help="Remove what a wrong decoding left behind, such as 锟斤拷.")
    ] = False,
    digits: Annotated[
        bool, typer.Option("--digits", help="Write numbers in plain digits: 三百五 becomes 350.")
    ] = False,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Fold text as the models do, in plain lines or in the text columns of a table.

    Folding covers width, letter case, Traditional script, invisible characters, the script of digits, Lao
    spelling variants and white space. It never changes the value of a number.

    Example: echo '如何註銷ＶＩＰ帳戶？' | simtool normalize
    """
    from simtool.formats.rows import read_texts
    from simtool.text.filters import normalize_rows

    rows = read_texts(options.inputs(context, files), ReadOptions(columns, format, header, encoding, on_error))
    normalize_rows(rows, sys.stdout.buffer, drop_symbols=drop_symbols, drop_garbled=drop_garbled, digits=digits)
