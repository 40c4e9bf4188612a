"""One round of a beam search over the classifiers' distributions."""

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

_MARGIN = 12.0
"""What costs this much more than the best has no hope of catching up."""


def cheapest(
    costs: NDArray[np.float64],
    extend: Callable[[int, int], tuple[float, T]],
    *,
    width: int,
    kind: Callable[[T], Hashable],
    quota: int,
) -> list[tuple[float, T]]:
    """The best continuations, at most `quota` of a kind, so that the beam stays varied.

    `costs` has a row for each beginning and a column for each class. `extend` makes that
    continuation and gives its penalty. No penalty is negative, so most need never be made.
    """
    kept: list[tuple[float, T]] = []
    kinds: Counter[Hashable] = Counter()
    for cost, made in _in_order(costs, extend):
        if len(kept) == width or (kept and cost > kept[0][0] + _MARGIN):
            break
        kinds[kind(made)] += 1
        if kinds[kind(made)] <= quota:
            kept.append((cost, made))
    return kept


def _in_order(
    costs: NDArray[np.float64], extend: Callable[[int, int], tuple[float, T]]
) -> Iterator[tuple[float, T]]:
    order = np.argsort(costs, axis=None, kind="stable")
    waiting: list[tuple[float, int, T]] = []
    best = np.inf
    for place, cost in zip(order.tolist(), costs.ravel()[order].tolist(), strict=True):
        while waiting and waiting[0][0] <= cost:
            total, _, made = heapq.heappop(waiting)
            yield total, made
        if cost > best + _MARGIN:
            return
        penalty, made = extend(*divmod(place, costs.shape[1]))
        best = min(best, cost + penalty)
        heapq.heappush(waiting, (cost + penalty, place, made))
    yield from ((total, made) for total, _, made in sorted(waiting))
