"""What the benchmarks share: the data, scratch files, and timing of a whole process."""

import gzip
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SIMTOOL = (sys.executable, "-m", "simtool")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# A child's peak memory starts from its parent's, so a small launcher stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float | None = None


@dataclass(frozen=True)
class Bench:
    data: Path  # the folder of public data
    scratch: Path
    models: Path | None = None  # a folder of exports, each named after its architecture

    def lines(self, name: str) -> list[str]:
        with gzip.open(self.data / name, "rt", encoding="utf-8", newline="\n") as file:
            return [line.rstrip("\n") for line in file]

    def write(self, name: str, lines: Iterable[str]) -> Path:
        path = self.scratch / name
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        return path

    def process(self, *command: object, repeats: int = 1) -> Run:
        """The fastest of some runs of a command. Its stdout is left in the scratch file `stdout`."""
        runs = []
        for _ in range(repeats):
            with (self.scratch / "stdout").open("wb") as out:
                launch = [sys.executable, "-S", "-c", _LAUNCHER, self.scratch / "usage", *map(str, command)]
                done = subprocess.run(launch, stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE)
            if done.returncode:
                sys.exit(f"{command} failed:\n{done.stderr.decode()}")
            runs.append(Run(*map(float, (self.scratch / "usage").read_text().split())))
        return min(runs, key=lambda run: run.seconds)

    def simtool(self, *args: object, repeats: int = 1) -> Run:
        return self.process(*SIMTOOL, *args, repeats=repeats)


def call(function: Callable[[], object]) -> Run:
    start = time.perf_counter()
    function()
    return Run(time.perf_counter() - start)


def report(case: str, items: int, run: Run, peers: Sequence[tuple[str, float]] = ()) -> None:
    """Print one row of the table. A peer is a name and its items a second."""
    rate = items / run.seconds
    memory = f"{run.peak_mb:.0f}" if run.peak_mb else ""
    beside = "; ".join(f"{rate / theirs:.2f}× {name} ({theirs:,.1f}/s)" for name, theirs in peers)
    print(f"| {case} | {items:,} | {run.seconds:.3f} | {rate:,.1f} | {memory} | {beside} |", flush=True)
