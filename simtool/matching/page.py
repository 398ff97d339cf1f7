"""What every HTML page shares: the frame, the style and the escaping. A page has no script and fetches nothing."""

import html
from collections.abc import Collection, Iterable, Sequence

from simtool.terminal import printable

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2430; --faint: #5c6675; --rule: #d8dde5; --paper: #fff;
  --match: #1769aa; --other: #c2560c; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --faint: #9aa5b4; --rule: #39414d; --paper: #14181e; --match: #64b0ee; --other: #f2994a; }
}
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 62rem; color: var(--ink); background: var(--paper);
  font: 15px/1.55 system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "Noto Sans Lao", sans-serif; }
h1 { font-size: 1.5rem; margin: 0 0 .25rem; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
p { margin: .4rem 0; overflow-wrap: anywhere; }
.note { color: var(--faint); font-size: .9rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--rule); text-align: right; vertical-align: top; }
th { color: var(--faint); font-weight: 600; }
td { white-space: nowrap; }
.text { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; min-width: 5rem; }
"""


def escape(text: object) -> str:
    """A user's text as it is safe to put in an element or a quoted attribute."""
    return html.escape(printable(str(text)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: Collection[int] = (0,)) -> str:
    """A table of plain values, which it escapes. Text columns wrap, and the others are set as numbers."""

    def row(tag: str, cells: Sequence[object]) -> str:
        starts = (f'<{tag} class="text">' if i in text_columns else f"<{tag}>" for i in range(len(cells)))
        return "".join(f"{start}{escape(cell)}</{tag}>" for start, cell in zip(starts, cells, strict=True))

    body = "\n".join(f"<tr>{row('td', cells)}</tr>" for cells in rows)
    return (
        f'<div class="scroll"><table><thead><tr>{row("th", header)}</tr></thead><tbody>\n{body}</tbody></table></div>'
    )


def page(title: str, body: str, style: str = "") -> str:
    """A whole page under a heading. `title` is plain text, `body` is HTML and `style` is CSS."""
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{_STYLE}{style}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{body}
</body>
</html>
"""
