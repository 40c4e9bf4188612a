"""The time and memory of one command, from its start to its end."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(*arguments: object, rounds: int = 3) -> Cost:
    """Of `replication ARGUMENTS`, in the median of some rounds."""
    costs = []
    for _ in range(rounds):
        command = [sys.executable, "-m", "replication", *map(str, arguments)]
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        costs.append(Cost(time.perf_counter() - began, usage.ru_maxrss / 1024))
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
    return sorted(costs)[rounds // 2]
