"""Small SVG charts for the evaluation report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simtool.matching.page import escape

STYLE = """
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1rem 2rem; }
figure { margin: 0; }
figcaption { font-weight: 600; }
svg { width: 100%; height: auto; font-size: 11px; }
svg text { fill: var(--faint); }
.grid { stroke: var(--rule); fill: none; }
.line { stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round; fill: none; }
.guide { stroke: var(--faint); stroke-dasharray: 4 4; fill: none; }
.solid { fill: currentColor; }
.key { font-size: .85rem; font-weight: 400; margin-left: .8rem; overflow-wrap: anywhere; }
.match { color: var(--match); } .other { color: var(--other); } .faint { color: var(--faint); }
"""
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 10, 340, 230

Values = Sequence[float] | np.ndarray


@dataclass
class Chart:
    title: str
    x_label: str
    y_label: str
    x_range: tuple[float, float] = (0, 1)
    y_top: float = 1

    def __post_init__(self) -> None:
        self._marks: list[str] = []
        self._keys: list[str] = []

    def _place(self, x: Values, y: Values) -> np.ndarray:
        low, high = self.x_range
        across = _LEFT + (np.asarray(x, float) - low) / (high - low) * _WIDTH
        return np.stack([across, _TOP + (1 - np.asarray(y, float) / self.y_top) * _HEIGHT], axis=1)

    def key(self, name: str, colour: str) -> None:
        self._keys.append(f'<span class="key {colour}">■&nbsp;{escape(name)}</span>')

    def _polyline(self, x: Values, y: Values, classes: str) -> str:
        points = self._place(x, y)
        moved = np.append(True, np.any(np.diff(points.round(), axis=0), axis=1))  # at most one point a pixel
        return f'<polyline class="{classes}" points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points[moved])}"/>'

    def line(self, x: Values, y: Values, colour: str) -> None:
        self._marks.append(self._polyline(x, y, f"line {colour}"))

    def guide(self, x: Values, y: Values) -> None:
        self._marks.append(self._polyline(x, y, "guide"))

    def dots(self, x: Values, y: Values, colour: str, tips: Sequence[str]) -> None:
        for (across, down), tip in zip(self._place(x, y), tips, strict=True):
            self._marks.append(
                f'<circle class="solid {colour}" cx="{across:.1f}" cy="{down:.1f}" r="4">'
                f"<title>{escape(tip)}</title></circle>"
            )

    def bars(self, starts: Values, width: float, counts: Values, colour: str) -> None:
        wide = width / (self.x_range[1] - self.x_range[0]) * _WIDTH
        for (across, down), count in zip(self._place(starts, counts), counts, strict=True):
            self._marks.append(
                f'<rect class="solid {colour}" x="{across:.1f}" y="{down:.1f}" width="{wide:.1f}" '
                f'height="{_TOP + _HEIGHT - down:.1f}"><title>{count:,} rows</title></rect>'
            )

    def _axes(self) -> str:
        xs, ys = np.linspace(*self.x_range, 6), np.linspace(0, self.y_top, 6)
        bottom, parts = _TOP + _HEIGHT, []
        for x, y, (across, down) in zip(xs, ys, self._place(xs, ys), strict=True):
            parts.append(
                f'<path class="grid" d="M{across:.1f} {_TOP}V{bottom}M{_LEFT} {down:.1f}h{_WIDTH}"/>'
                f'<text x="{across:.1f}" y="{bottom + 15}" text-anchor="middle">{x:.3g}</text>'
                f'<text x="{_LEFT - 6}" y="{down + 4:.1f}" text-anchor="end">{y:g}</text>'
            )
        return "".join(parts) + (
            f'<text x="{_LEFT + _WIDTH / 2}" y="{bottom + 32}" text-anchor="middle">{escape(self.x_label)}</text>'
            f'<text transform="translate(11 {_TOP + _HEIGHT / 2}) rotate(-90)" text-anchor="middle">'
            f"{escape(self.y_label)}</text>"
        )

    def html(self) -> str:
        return (
            f"<figure><figcaption>{escape(self.title)} {' '.join(self._keys)}</figcaption>"
            f'<svg viewBox="0 0 {_LEFT + _WIDTH + 14} {_TOP + _HEIGHT + 40}" role="img" '
            f'aria-label="{escape(self.title)}">{self._axes()}{"".join(self._marks)}</svg></figure>'
        )
