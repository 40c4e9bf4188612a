"""How long the extended method takes, and how much memory, from an empty cache onward.

python -m benchmarks.composing
"""

import os
import tempfile

from benchmarks.measure import cost_of

BATCH = 100


def main() -> None:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as cache:
        os.environ["REPLICATION_CACHE"] = cache
        one = ["compose", "--method", "extended", "--bars", "16", "--out", out]
        print(f"first use, with training: {cost_of(*one, rounds=1)}")
        print(f"one piece: {cost_of(*one)}")
        harmonize = ["harmonize", f"{out}/major-1.musicxml", "--out", f"{out}/set.musicxml"]
        print(f"harmonising 16 bars: {cost_of(*harmonize)}")
        batch = cost_of(*one, "--count", BATCH, "--jobs", 1, rounds=1)
        print(f"each of {BATCH} on one worker: {batch._replace(seconds=batch.seconds / BATCH)}")


if __name__ == "__main__":
    main()
