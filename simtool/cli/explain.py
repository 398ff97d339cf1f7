from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options


def explain(
    first: Annotated[str, typer.Argument(metavar="TEXT_A", help="One text.")],
    second: Annotated[str, typer.Argument(metavar="TEXT_B", help="The other.")],
    html: Annotated[Path | None, typer.Option(metavar="F", help="Also draw it, as one self-contained page.")] = None,
    model: options.Model = None,
    device: options.Device = options.AUTO,
    threads: options.Threads = None,
) -> None:
    """Show a pair's score, its tokens, what the model does not know, and the spans that raise or lower the score.

    Each span is left out in turn. Its effect is what it adds to the log-odds of a match.

    Example: simtool explain 怎么开通短信提醒 怎么关闭短信提醒 --html why.html
    """
    from simtool.formats.output import check_outputs
    from simtool.formats.safe import whole_file
    from simtool.matching.explain import as_text, explain
    from simtool.matching.explain_page import as_page
    from simtool.scoring.loading import load_scorer, locate

    scorer = load_scorer(model, device=device, threads=threads, first_pair=(first, second))
    check_outputs([html], [locate(scorer.name)])
    found = explain(first, second, scorer)
    if html:
        with whole_file(html) as stream:
            stream.write(as_page(found).encode(errors="backslashreplace"))
    print(as_text(found))
