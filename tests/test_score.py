"""The `score` command with the built-in model: its shape, not its exact scores."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SAME, EMPTY = "怎么还款\t怎么还款", "怎么还款\t"  # the rules score these 1 and 0
SCORE = [sys.executable, "-m", "simtool", "score"]
EXAMPLES = Path(__file__).parent.parent / "examples"


def test_rows_come_out_with_a_score_in_any_locale(cli):
    rows = ["text_a\ttext_b", '"你好\t您好', SAME, EMPTY, "\u200b\t？！"]
    done = cli("score", stdin="\r\n".join(rows).encode("gb18030"), env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    kept, scores = zip(*(line.rsplit("\t", 1) for line in done.stdout.splitlines()), strict=True)
    assert list(kept) == rows and not done.stderr
    assert re.fullmatch(r"score 0\.\d{4} 1\.0000 0\.0000 0\.0000", " ".join(scores))


def test_json_lines_gain_a_key(cli):
    row = {"sentence1": "你好", "sentence2": "你好", "score": 3}
    assert json.loads(cli("score", stdin=json.dumps(row)).stdout) == row | {"score_2": 1}


def test_several_files_give_one_header_and_clashes_a_message(cli, tmp_path):
    (tmp_path / "a").write_bytes(f"text_a\ttext_b\n{SAME}\n".encode("utf-16"))
    (tmp_path / "b").write_bytes(gzip.compress(f"TEXT_A\tTEXT_B\n{EMPTY}\n".encode(), mtime=0))
    done = cli("score", "a", "b", "-", stdin="你好,您好\n", cwd=tmp_path, status=2)
    assert done.stdout == f"text_a\ttext_b\tscore\n{SAME}\t1.0000\n{EMPTY}\t0.0000\n"
    assert "stdin (comma-separated" in done.stderr and "cannot follow a (tab-separated" in done.stderr


def test_matches_and_dropped_share_the_rows(cli, tmp_path):
    args = "--matches", "--threshold", 1, "--dropped", tmp_path / "rest"
    assert cli("score", *args, stdin=f"zh\tlo\n{EMPTY}\n{SAME}\n").stdout == f"zh\tlo\tscore\n{SAME}\t1.0000\n"
    assert (tmp_path / "rest").read_text("utf-8") == f"zh\tlo\tscore\n{EMPTY}\t0.0000\n"


def test_a_refused_row_stops_the_run_or_is_skipped(cli):
    stdin = f"{SAME}\n你好\tສະບາຍດີ\n{SAME}\n只有一个\n"
    done = cli("score", stdin=stdin, status=2)
    assert done.stdout == f"{SAME}\t1.0000\n"
    assert "stdin, line 2" in done.stderr and "--model zh-lo" in done.stderr
    done = cli("score", "--on-error", "skip", stdin=stdin)
    assert done.stdout == f"{SAME}\t1.0000\n" * 2
    assert re.findall(r"line \d|Skipped \d", done.stderr) == ["line 2", "line 4", "Skipped 2"]


def test_no_rows_give_no_output(cli):
    done = cli("score")
    assert done.stdout == done.stderr == ""


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--model", "missing.onnx"], "missing.onnx"),
        (["--model", "pairs"], "pairs"),
        (["pairs", "absent"], "absent"),
        (["pairs", "--dropped", "link"], "already an input"),
        (["pairs", "--threshold", "nan"], "0 to 1"),
    ],
)
def test_refusals_come_before_any_output(cli, tmp_path, args, message):
    (tmp_path / "pairs").write_text(SAME, "utf-8")
    (tmp_path / "link").symlink_to("pairs")
    done = cli("score", *args, cwd=tmp_path, status=2)
    assert message in done.stderr and not done.stdout
    assert (tmp_path / "pairs").read_text("utf-8") == SAME


def test_dropped_never_replaces_a_redirected_input(tmp_path):
    (tmp_path / "pairs").write_text(SAME, "utf-8")
    with (tmp_path / "pairs").open() as stdin:
        done = subprocess.run([*SCORE, "--dropped", "pairs"], stdin=stdin, cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and (tmp_path / "pairs").read_text("utf-8") == SAME


@pytest.mark.parametrize(
    "row",
    [f"{SAME}\n".encode(), '"你好,",你好,\r'.encode("gbk"), b'{"zh": "a", "lo": "a"}\n'],
    ids=["tsv", "csv", "json"],
)
def test_an_open_pipe_is_answered_row_by_row(row):
    with subprocess.Popen(SCORE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for _ in range(3):
            process.stdin.write(row)
            assert re.search(rb"[01]\.\d{4}}?\n", process.stdout.readline())
    assert process.returncode == 0


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    (tmp_path / "pairs").write_text(f"{SAME}\n" * 50_000, "utf-8")
    with subprocess.Popen([*SCORE, tmp_path / "pairs"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().decode() == f"{SAME}\t1.0000\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_the_parallel_example_gives_the_rows_of_one_process(cli, tmp_path):
    (tmp_path / "pairs").write_text("".join(f"{i}\t问题{i}\t问题{i}\n" for i in range(100)), "utf-8")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "BLOCK": "1500"}
    command = [EXAMPLES / "score-parallel.sh", "pairs", "zh", "2,3"]
    done = subprocess.run(command, cwd=tmp_path, env=env | {"HOME": str(tmp_path)}, capture_output=True, check=True)
    assert done.stdout.decode() == cli("score", tmp_path / "pairs").stdout
