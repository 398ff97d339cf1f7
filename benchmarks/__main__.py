"""Runs benchmarks and prints Markdown tables: python -m benchmarks DATA [AREA ...] [--models FOLDER]"""

import argparse
import compileall
import importlib
import tempfile
from pathlib import Path

import simtool
from benchmarks.harness import Bench

HERE = Path(__file__).parent
AREAS = sorted(path.stem for path in HERE.glob("[a-z]*.py") if "\ndef run(" in path.read_text("utf-8"))

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public data that docs/figures.md describes")
parser.add_argument("areas", nargs="*", metavar="AREA", help=f"by default all of: {', '.join(AREAS)}")
parser.add_argument("--models", type=Path, help="a folder of exports to time, each named after its architecture")
arguments = parser.parse_args()
if unknown := set(arguments.areas) - set(AREAS):
    parser.error(f"no such area: {', '.join(unknown)}")
compileall.compile_dir(Path(simtool.__file__).parent, quiet=1)  # as pip does on installing
for area in arguments.areas or AREAS:
    print(f"\n### {area}\n")
    if not area.endswith("quality"):
        print("| case | items | seconds | items/s | peak MB | beside |\n|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        importlib.import_module(f"benchmarks.{area}").run(Bench(arguments.data, Path(scratch), arguments.models))
