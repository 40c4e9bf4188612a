"""Results go to standard output; progress, warnings and errors to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 30


def warn(message: str) -> None:
    print(" ".join(message.splitlines()), file=sys.stderr)


@contextmanager
def progress(title: str, steps: int) -> Iterator[Callable[[], None]]:
    """A bar with the time left, or a line now and then where there is no terminal to draw in."""
    if not sys.stderr.isatty():
        yield _logged(title, steps)
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn(title),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        refresh_per_second=2,
        speed_estimate_period=600,  # Several rounds, since single folds differ a thousandfold.
    ) as display:
        task = display.add_task(title, total=steps)
        yield lambda: display.advance(task)


def _logged(title: str, steps: int) -> Callable[[], None]:
    began = reported = time.monotonic()
    done = 0

    def step() -> None:
        nonlocal done, reported
        done += 1
        if (now := time.monotonic()) - reported > _SECONDS_BETWEEN_LINES:
            reported = now
            left = timedelta(seconds=round((now - began) * (steps - done) / done))
            warn(f"{title}: {done} of {steps}, about {left} left")

    return step
