"""How long the extended method takes, and how much memory, from an empty cache onward.

python -m benchmarks.composing
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from statistics import median

import psutil

ROUNDS = 3
BATCH = 100

COMPOSE = ["compose", "--method", "extended", "--bars", "16"]


def _resident(process: psutil.Process) -> int:
    """Of the command and its workers together, or 0 if one of them has just ended."""
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    return 0


def measure(arguments: list[str], cache: str) -> tuple[float, int]:
    """Seconds, and the most bytes seen in memory."""
    began, peak = time.perf_counter(), 0
    command = psutil.Popen(
        [sys.executable, "-m", "replication", *arguments],
        env=os.environ | {"REPLICATION_CACHE": cache},
        stdout=subprocess.DEVNULL,
    )
    while command.poll() is None:
        peak = max(peak, _resident(command))
        time.sleep(0.05)
    if command.returncode:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - began, peak


def main() -> None:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as cache:
        one = [*COMPOSE, "--out", out]
        harmonize = ["harmonize", f"{out}/major-1.musicxml", "--out", f"{out}/set.musicxml"]
        cases = [
            ("first use: training, and one piece", one, 1, 1),
            ("one piece, the whole command", one, ROUNDS, 1),
            ("harmonising 16 bars, the whole command", harmonize, ROUNDS, 1),
            (
                f"each of {BATCH} pieces, on one worker",
                [*one, "--count", str(BATCH), "--jobs", "1"],
                1,
                BATCH,
            ),
        ]
        for title, arguments, rounds, pieces in cases:
            seconds, peaks = zip(*(measure(arguments, cache) for _ in range(rounds)), strict=True)
            print(
                f"{median(seconds) / pieces:6.2f} s  {max(peaks) / 2**30:4.2f} GiB  {title}",
                flush=True,
            )


if __name__ == "__main__":
    main()
