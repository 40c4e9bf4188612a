"""Stochastic beam search (Kool, van Hoof and Welling, 2019), with resampling at every step.

A hypothesis is a piece as far as it has been made, and its score is its log probability less its
penalties. Extensions are sampled without replacement, by the Gumbel-top-k trick, and each is
reweighted by its probability of inclusion. So at temperature 1 a piece is drawn roughly in
proportion to the exponential of its score. At 0 this is plain beam search.
"""

import heapq
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from replication.generation.model.network import Float32s
from replication.generation.model.window import Ahead, Now, Past, concatenate, take_rows
from replication.score.performance import Integers
from replication.softmax import log_softmax


class GumbelNoise:
    """A seeded source of Gumbel noise, scaled by the temperature."""

    def __init__(self, seed: int, temperature: float) -> None:
        self._uniform = np.random.default_rng(seed).random
        self.temperature = temperature

    def perturbed(self, log_probs: NDArray[Any]) -> NDArray[np.float64]:
        """Add the noise. The largest result is then a sample from the tempered distribution."""
        gumbel = -np.log(-np.log1p(-self._uniform(log_probs.shape)))
        return np.asarray(log_probs + self.temperature * gumbel)


_TAIL, _DEEPEST = math.log(0.03), 3
"""Where the tail begins, and the nats below that at which its penalty stops growing."""


def truncated(log_probs: Float32s, slope: float) -> Float32s:
    """Epsilon sampling (Hewitt, Manning and Liang, 2022), with a growing penalty for a ban.

    A classifier gives a little to every class, which in a thousand choices makes some wrong notes.
    """
    below = np.clip(_TAIL - log_probs, 0, _DEEPEST, dtype=np.float32)
    return log_softmax(log_probs - np.float32(slope) * below)


_MARGIN = 9.0
"""A hypothesis that scores this many nats less than the best is pruned."""


class Beam:
    """The hypotheses. Each has a score, and a row of `past`."""

    def __init__(self, width: int, noise: GumbelNoise) -> None:
        self._width, self._noise = width, noise
        self._scores = np.zeros(1)
        self._backpointers: list[tuple[Integers, Now]] = []
        self.past = Past.blank()
        self.origins = np.zeros(1, np.int64)
        """For each hypothesis, which of those that finished the last slot it continues."""

    def extend(
        self, log_probs: NDArray[Any], penalty: Callable[[int, int], float]
    ) -> tuple[Integers, Integers]:
        """Keep the best extensions, and return the hypothesis and the class of each.

        `log_probs` has the shape (hypotheses, classes). `penalty` takes a hypothesis and a class.
        It is never negative, so it need not be computed for extensions that are already too poor.
        """
        scores = (self._scores[:, None] + log_probs).ravel()
        priorities = self._noise.perturbed(scores)
        kept: list[tuple[float, float, int]] = []
        best = -math.inf
        for place in np.argsort(-priorities, kind="stable").tolist():
            priority = priorities.item(place)
            is_full = len(kept) > self._width
            if priority <= (max(kept[0][0], best - _MARGIN) if is_full else best - _MARGIN):
                break
            cost = penalty(*divmod(place, log_probs.shape[1]))
            score = scores.item(place) - cost
            best = max(best, score)
            push = heapq.heappushpop if is_full else heapq.heappush
            push(kept, (priority - cost, score, place))
        threshold = heapq.heappop(kept)[0] if len(kept) > self._width else -math.inf
        kept = [each for each in kept if each[0] > best - _MARGIN]
        rows, classes = np.divmod([place for *_, place in kept], log_probs.shape[1])
        self._keep(rows, [self._weighted(score, threshold) - best for _, score, _ in kept])
        return rows, classes

    def _weighted(self, score: float, threshold: float) -> float:
        """The importance weight: the score less the log probability of passing the threshold."""
        temperature = self._noise.temperature
        if temperature == 0:
            return score
        lead = min(max((score - threshold) / temperature, -30), 30)
        return score - temperature * math.log(-math.expm1(-math.exp(lead)))

    def _keep(self, rows: Integers, scores: Sequence[float]) -> None:
        self._scores = np.array(scores)
        self.past, self.origins = take_rows(self.past, rows), self.origins[rows]

    def finish_slot(self, now: Now, ahead: Ahead, states: Sequence[Hashable] | None = None) -> None:
        """Move on a slot. Hypotheses in equal `states` are recombined, and their scores summed."""
        groups: dict[Hashable, list[int]] = {}
        for row in np.argsort(-self._noise.perturbed(self._scores), kind="stable").tolist():
            groups.setdefault(states[row] if states else row, []).append(row)
        rows = np.array([group[0] for group in groups.values()])
        scores = self._scores.tolist()
        self._keep(rows, [self._log_sum([scores[row] for row in each]) for each in groups.values()])
        now = take_rows(now, rows)
        self._backpointers.append((self.origins, now))
        self.past, self.origins = self.past.after(now, ahead), np.arange(len(rows))

    def pass_slot(self, settled: Now, ahead: Ahead) -> None:
        """Move over a slot that leaves no choice, with one hypothesis drawn from those so far."""
        rows = np.argmax(self._noise.perturbed(self._scores), keepdims=True)
        self._keep(rows, [0])
        self._backpointers.append((self.origins, settled))
        self.past, self.origins = self.past.after(settled, ahead), np.arange(1)

    def _log_sum(self, scores: Sequence[float]) -> float:
        best, temperature = max(scores), self._noise.temperature
        if temperature == 0 or len(scores) == 1:
            return best
        return best + temperature * math.log(
            sum(math.exp((score - best) / temperature) for score in scores)
        )

    def made_at(self, index: int) -> Now:
        """What each hypothesis has in an earlier slot."""
        rows = self.origins
        for origins, _ in reversed(self._backpointers[index + 1 :]):
            rows = origins[rows]
        return take_rows(self._backpointers[index][1], rows)

    def drawn(self) -> Now:
        """Sample one of the finished hypotheses. The result has a row for each slot."""
        row = int(np.argmax(self._noise.perturbed(self._scores)))
        made = []
        for origins, now in reversed(self._backpointers):
            made.append(take_rows(now, slice(row, row + 1)))
            row = int(origins[row])
        return concatenate(made[::-1])
