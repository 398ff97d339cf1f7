import os
import subprocess
import sys

import pytest

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
os.environ.pop("SIMTOOL_MODEL", None)


def run_simtool(*args, stdin="", cwd=None, env=None, status=0):
    """Run the real command line, check its exit status, and return the process with its output as text."""
    done = subprocess.run(
        [sys.executable, "-m", "simtool", *map(str, args)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=900,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture(scope="session")
def cli():
    return run_simtool
