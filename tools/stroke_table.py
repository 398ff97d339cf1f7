"""Regenerate the built-in stroke table from cnchar's data.

npm pack cnchar-order@3.2.6 cnchar-trad@3.2.6
python tools/stroke_table.py cnchar-order-3.2.6.tgz cnchar-trad-3.2.6.tgz
"""

import json
import re
import sys
import tarfile
from pathlib import Path

TABLE = Path(__file__).parent.parent / "simtool" / "builtin" / "strokes.tsv"
# cnchar's letters as Unicode's CJK strokes. Its two dots, d and k, differ only in slant and are one type here.
STROKES = str.maketrans("abcdefghijklmnopqrstuvwxyz", "㇋㇄㇕㇔㇇㇑㇚㇙㇀㇐㇔㇏㇛㇜㇈㇊㇎㇆㇒㇁㇟㇍㇡㇞㇂㇉")


def stroke_orders(package: str) -> dict[str, str]:
    """The one JSON object in a package's script that maps characters to strings of stroke letters."""
    with tarfile.open(package) as archive:
        script = archive.extractfile(next(name for name in archive.getnames() if name.endswith(".min.js")))
        assert script is not None
        objects = re.findall(r"""JSON\.parse\('(\{"[^\x00-\x7f]":"[a-z]+",.*?)'\)""", script.read().decode())
    (orders,) = map(json.loads, objects)
    return orders


def main(simplified: str, traditional: str) -> None:
    orders = stroke_orders(traditional) | stroke_orders(simplified)
    rows = (
        f"{char}\t{order.translate(STROKES)}\n"
        for char, order in sorted(orders.items())
        if len(char) == 1 and re.fullmatch("[a-z]+", order)
    )
    TABLE.write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
