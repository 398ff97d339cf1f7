"""What holds for every command, and for the base install."""

import os
import pty
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from simtool.architectures import ARCHITECTURES
from simtool.cli.main import PANELS
from simtool.errors import EXTRAS

ROOT = Path(__file__).parent.parent
STORED = ROOT / "tests" / "stored" / "format-1"
ROW = "怎么修改密码\t如何修改密码\n"
NOT_IN_BASE = [module for modules in EXTRAS.values() for module in modules] + ["sklearn", "opencc"]


def without(modules, *args, stdin="", env=None):
    """Run simtool as if some modules were not installed."""
    program = f"import sys; sys.modules.update(dict.fromkeys({modules})); from simtool.cli.main import main; main()"
    command = [sys.executable, "-c", program, *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=os.environ | (env or {}))


def test_man_pages_are_those_of_the_commands():
    written = {path.name: path.read_text() for path in (ROOT / "man").glob("*.1")}
    assert written == runpy.run_path(ROOT / "tools" / "man_pages.py")["pages"](), "run: python tools/man_pages.py"
    assert all(
        ".SH EXAMPLE\n.nf\n" in page and "simtool" in page.split(".SH EXAMPLE")[1][:200] for page in written.values()
    )


def test_help_lists_every_command_and_loads_nothing_heavy():
    done = without([*NOT_IN_BASE, "numpy", "onnxruntime", "rjieba"], "--help")
    assert done.returncode == 0, done.stderr
    assert all(f" {name} " in done.stdout for name in PANELS)


def test_the_built_ins_need_no_extra_no_segmenter_and_no_locale(tmp_path):
    for row in (ROW, "你好\tສະບາຍດີ\n"):
        done = without([*NOT_IN_BASE, "rjieba"], "score", stdin=row, env={"LC_ALL": "C", "HOME": str(tmp_path)})
        assert (done.stderr, done.stdout.rpartition("\t")[0]) == ("", row.strip())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_export_scores_alone_without_torch(name, tmp_path):
    missing = [module for module in NOT_IN_BASE if name != "crosslingual" or module not in EXTRAS["lao"]]
    done = without(missing, "score", "--model", STORED / f"{name}.onnx", "--columns", "1,2", STORED / f"{name}.tsv",
                   env={"HOME": str(tmp_path)})  # fmt: skip
    assert done.stderr == ""
    before, now = zip(*(map(float, line.split("\t")[2:]) for line in done.stdout.splitlines()), strict=True)
    assert now == pytest.approx(before, abs=0.00021)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("args", [("train", "--model", "sse"), ("export-onnx",), ("score", "--model", STORED / "sse")])
def test_a_missing_extra_is_answered_with_the_command_that_installs_it(args):
    done = without(NOT_IN_BASE, *args, stdin=ROW)
    assert done.returncode == 2
    assert done.stderr.endswith("pip install '.[train]'\n")


def test_a_terminal_on_stdin_gets_the_usage():
    primary, terminal = pty.openpty()
    done = subprocess.run([sys.executable, "-m", "simtool", "score"], stdin=terminal, capture_output=True, text=True)
    os.close(primary), os.close(terminal)
    assert done.returncode == 2
    assert "Usage" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "simtool", "score"]
        done = subprocess.run(command, input=ROW, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert (done.returncode, done.stderr) == (2, "simtool: output: No space left on device\n")


@pytest.mark.parametrize(("model", "fix"), [("compact.onnx", "onnxruntime-gpu"), ("compact", "CUDA build")])
def test_cuda_without_a_gpu_is_an_error_with_the_fix(cli, model, fix):
    done = cli(
        "score", "--model", STORED / model, "--device", "cuda", stdin=ROW, env={"CUDA_VISIBLE_DEVICES": ""}, status=2
    )
    assert (done.stdout, fix in done.stderr) == ("", True)


def test_the_shell_completes_commands(cli):
    env = {"_SIMTOOL_COMPLETE": "complete_bash", "COMP_WORDS": "simtool sc", "COMP_CWORD": "1"}
    assert cli(env=env).stdout.split() == ["score"]
