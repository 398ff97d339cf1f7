import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import Format, ReadOptions
from simtool.matching.thresholds import SEARCH_NEARNESS, SEARCH_THRESHOLD

_INPUT = "Input"


def search(
    context: typer.Context,
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="A FAQ or any other texts: lines, or a table.")],
    queries: Annotated[
        Path | None, typer.Argument(metavar="[QUERIES]", show_default=False, help="'-' or none reads stdin.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="The most rows for a query.")] = 1,
    threshold: Annotated[float, typer.Option(metavar="T", help="The least score of an answer.")] = SEARCH_THRESHOLD,
    index: Annotated[
        Path | None, typer.Option(metavar="F", help="Keep the corpus's vectors here; a stale file is built again.")
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Judge the N nearest texts; by default 32 to 256, as needed.")
    ] = None,
    nearness: Annotated[
        float, typer.Option(metavar="W", help="Choose by the score's log-odds plus W times the vectors' cosine.")
    ] = SEARCH_NEARNESS,
    model: options.Model = None,
    device: options.Device = options.AUTO,
    threads: options.Threads = None,
    corpus_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", rich_help_panel=_INPUT, help="The corpus's text, by name or number.")
    ] = None,
    query_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", rich_help_panel=_INPUT, help="The queries' text, by name or number.")
    ] = None,
    corpus_format: Annotated[
        Format | None, typer.Option(rich_help_panel=_INPUT, help="As --format, for the corpus alone.")
    ] = None,
    corpus_header: Annotated[
        bool | None, typer.Option(rich_help_panel=_INPUT, help="As --header, for the corpus alone.")
    ] = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Find the rows of a corpus, such as a FAQ, that match each query.

    Writes the query's row, the corpus's row and the score, with tabs between them and the highest score first.
    For a query with no match, the corpus's fields and the score are empty.

    Example: echo 密码忘了怎么办 | simtool search examples/faq.tsv
    """
    [source] = options.inputs(context, [queries] if queries else None)

    from simtool.formats.output import check_outputs
    from simtool.matching.columns import check_one_stdin, read_column
    from simtool.matching.search import search_rows

    check_one_stdin(corpus, source)
    if index and not index.is_file():  # an existing file is replaced only if it is an index
        check_outputs([index], [corpus, source])
    headed = header if corpus_header is None else corpus_header
    entries = ReadOptions(corpus_column, corpus_format or format, headed, encoding, on_error)
    search_rows(
        read_column(corpus, entries, "--corpus-column"),
        read_column(source, ReadOptions(query_column, format, header, encoding, on_error), "--query-column"),
        sys.stdout.buffer,
        model=model,
        top=top,
        threshold=threshold,
        index=index,
        candidates=candidates,
        nearness=nearness,
        device=device,
        threads=threads,
    )
