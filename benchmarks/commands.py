"""How long whole commands take once the cache holds a full run.

python -m benchmarks.commands
"""

import subprocess
import sys
import tempfile
import time
from statistics import median

ROUNDS = 3

COMMANDS = [
    "--help",
    "evaluate chord-minor",
    "evaluate * --out {out}/evaluate",
    "run-all --out {out}/all",
    "report {out}/all",
    "compare {out}/all",
    "datasets --out {out}/arff",
    "rules chord-minor",
    "compose --out {out}/pieces",
]


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        for command in COMMANDS:
            arguments = [word.format(out=out) for word in command.split()]
            seconds = []
            for _ in range(ROUNDS):
                began = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-m", "replication", *arguments],
                    check=True,
                    capture_output=True,
                )
                seconds.append(time.perf_counter() - began)
            print(f"{median(seconds):6.2f} s  {command.format(out='OUT')}", flush=True)


if __name__ == "__main__":
    main()
