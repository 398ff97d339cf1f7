"""Draws docs/accuracy-and-speed.svg from the first table of docs/figures.md: python tools/chart.py"""

import math
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
LEFT, RIGHT, TOP, BOTTOM = 60, 700, 20, 320
LOWEST, HIGHEST = 74, 90


def x(rate: float) -> float:
    return round(LEFT + (math.log10(rate) - 2) / 3 * (RIGHT - LEFT), 1)


def y(accuracy: float) -> float:
    return round(BOTTOM - (accuracy - LOWEST) / (HIGHEST - LOWEST) * (BOTTOM - TOP), 1)


def text(left: float, top: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'


parts = ['<rect width="730" height="370" fill="white"/>']
for rate in (100, 1000, 10_000, 100_000):
    parts += [f'<path d="M{x(rate)} {TOP}V{BOTTOM}" stroke="#ddd"/>', text(x(rate), BOTTOM + 18, f"{rate:,}")]
for accuracy in range(LOWEST, HIGHEST + 1, 2):
    parts += [
        f'<path d="M{LEFT} {y(accuracy)}H{RIGHT}" stroke="#ddd"/>',
        text(LEFT - 8, y(accuracy) + 4, f"{accuracy}%", "end"),
    ]
parts.append(text((LEFT + RIGHT) / 2, BOTTOM + 40, "accuracy on LCQMC's test set, against pairs a second on two cores"))

table = next(block for block in (DOCS / "figures.md").read_text("utf-8").split("\n\n") if block.startswith("|"))
for number, row in enumerate(table.splitlines()[2:]):
    name, accuracy, rate = (cell.strip(" `") for cell in row.split("|")[1:4])
    left, top = x(float(rate.replace(",", ""))), y(float(accuracy))
    parts.append(f'<circle cx="{left}" cy="{top}" r="5" fill="{"#777" if name[0].isupper() else "#06c"}"/>')
    parts.append(text(left, top + (20 if number % 2 else -10), name.replace("`", "")))
svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 730 370" font-family="sans-serif" font-size="13">'
(DOCS / "accuracy-and-speed.svg").write_text("\n".join([svg, *parts, "</svg>\n"]), "utf-8")
