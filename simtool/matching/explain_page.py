"""An explanation as an HTML page."""

from simtool.matching.explain import NOTABLE, Explanation, Side, Span
from simtool.matching.page import escape, page, table

_STYLE = """
.score { font-size: 1.3rem; }
.spans { font-size: 1.5rem; line-height: 2.1; white-space: pre-wrap; }
.spans span, .key { padding: .1em .15em; margin-right: 2px; border-radius: 4px; }
.key { color: var(--ink); }
.raises { background: color-mix(in srgb, var(--match) var(--strength, 35%), transparent); }
.lowers { background: color-mix(in srgb, var(--other) var(--strength, 35%), transparent);
  text-decoration: underline wavy var(--other) 1px; text-underline-offset: .3em; }
.token { display: inline-block; margin: 0 2px 2px 0; padding: 0 .3em; border: 1px solid var(--rule); }
.unknown { border: 1px dashed var(--other); color: var(--other); }
.columns { display: flex; flex-wrap: wrap; gap: 0 3rem; }
.columns section { min-width: 0; }
"""
_KEY = (
    '<p class="note">Each span was left out in turn. <span class="key raises">This raises the score</span> and '
    '<span class="key lowers">this lowers it</span>; the deeper the colour, the more. '
    "An effect is the change in the log-odds of a match.</p>"
)


def _span(span: Span, strongest: float) -> str:
    if abs(span.effect) < NOTABLE:
        return f"<span>{escape(span.text)}</span>"
    kind, strength = "raises" if span.effect > 0 else "lowers", 8 + 47 * abs(span.effect) / strongest
    return (
        f'<span class="{kind}" style="--strength: {strength:.0f}%" title="{span.without:.4f} without it">'
        f"{escape(span.text)}</span>"
    )


def _side(side: Side, strongest: float) -> str:
    unknown = set(side.unknown)
    tokens = (f'<span class="token{" unknown" * (token in unknown)}">{escape(token)}</span>' for token in side.tokens)
    return (
        f"<h2>Text {side.name}</h2><p>{escape(side.text)}</p>"
        f'<p class="spans">{"".join(_span(span, strongest) for span in side.spans)}</p>'
        f'<p class="note">Tokens: {"".join(tokens) or "none"}</p>'
        f'<p class="note">Unknown to the model: {escape(" ".join(side.unknown) or "none")}</p>'
    )


def _ranking(found: Explanation, sign: int, title: str) -> str:
    rows = [
        (side.name, span.text.strip(), "yes" if span.shared else "no", f"{span.effect:+.1f}", f"{span.without:.4f}")
        for side, span in found.strongest(sign)
    ]
    listed = table(("Text", "Span", "In both", "Effect", "Score without"), rows, (1,)) if rows else "<p>Nothing.</p>"
    return f"<section><h2>{title}</h2>{listed}</section>"


def as_page(found: Explanation) -> str:
    strongest = max([1, *(abs(span.effect) for side in found.sides for span in side.spans)])
    parts = [
        f'<p class="score"><strong>{found.score:.4f}</strong>: {found.verdict}</p>',
        f'<p class="note">Model: {escape(found.model)}. A score of 0.5 or more means a match.</p>',
        f"<p>{found.rule}</p>" if found.rule else _KEY,
        *(_side(side, strongest) for side in found.sides),
    ]
    if not found.rule:
        rankings = _ranking(found, 1, "Raises the score") + _ranking(found, -1, "Lowers the score")
        parts.append(f'<div class="columns">{rankings}</div>')
    return page("Why this score", "\n".join(parts), _STYLE)
