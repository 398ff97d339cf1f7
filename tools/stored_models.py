"""Adds tiny models and their scores to tests/stored/: python -m tools.stored_models NAME ...

A name is an architecture, or compact-lao. Stored models are never made again: they stand for users' old files.
"""

import sys
import tempfile
from pathlib import Path

from simtool.architectures import features_class
from simtool.formats.model import FORMAT_VERSION
from tests.conftest import Workshop, made_up_rows, run_simtool

FOLDER = Path(__file__).parent.parent / "tests" / "stored" / f"format-{FORMAT_VERSION}"
ODD = {
    "zh": "怎麼買三百個ＷｉＦｉ手機？\t𠮷想购买300个wifi手机\n",
    "zh-lo": "怎麼買300個手機\tຊື້\u200bໂທລະສັບ ໓໐໐ ຫນ່ວຍ\n",
}

FOLDER.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    workshop = Workshop(Path(scratch))
    for name in sys.argv[1:]:
        architecture = name.removesuffix("-lao")
        languages = "zh-lo" if name.endswith("-lao") else features_class(name).LANGUAGES[0]
        options = [str(option).replace(f"{scratch}/", "") for option in workshop.options(architecture, languages)]
        run_simtool("train", *options, "--out", FOLDER / name, cwd=scratch)
        run_simtool("export-onnx", FOLDER / name, "--out", FOLDER / f"{name}.onnx")
        pairs = "".join(row.rpartition("\t")[0] + "\n" for row in made_up_rows(languages, 2, 8).splitlines())
        scored = run_simtool("score", "--model", FOLDER / name, stdin=pairs + ODD[languages])
        (FOLDER / f"{name}.tsv").write_text(scored.stdout, "utf-8")
