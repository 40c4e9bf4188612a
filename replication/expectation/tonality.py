"""Running estimates of a melody's scale and of its final note, from the notes so far alone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from replication.expectation.melody import KEYS, delayed, one_hot, running_sum
from replication.score.performance import Floats, Integers
from replication.softmax import softmax

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_DEGREES = np.searchsorted(_SCALE, np.arange(12), side="right") - 1
_PROFILE = np.array([170, 6, 150, 6, 170, 110, 15, 170, 12, 110, 12, 80]) / 1000
"""A rough share for each pitch class under the signature of C major, whatever the mode."""
_PROFILES = np.array([np.roll(_PROFILE, tonic) for tonic in range(12)])

_REACH = 20
_HEIGHTS = np.arange(-_REACH, _REACH + 1)
"""A note's semitones above the final. Any further away counts as the furthest."""
_START = len(_HEIGHTS)
_PRIOR_NOTES = 15
_TEMPERING = 0.7
"""Notes repeat, so they are weaker evidence than a Markov chain takes them for."""


class Scales(NamedTuple):
    """How likely each of the twelve diatonic scales is at each row, by its major tonic."""

    posterior: Floats

    @classmethod
    def of(cls, pitch_class_counts: Floats) -> "Scales":
        return cls(softmax(0.8 * pitch_class_counts @ np.log(_PROFILES).T))

    def inputs(self, candidates: Integers) -> list[NDArray[Any]]:
        """Each candidate's probability under the scales, and that of its being each degree."""
        rows = np.arange(len(candidates))[:, None]
        return [
            np.log(self.posterior @ _PROFILES)[rows, candidates % 12] / 2 + 1.5,
            self.posterior[rows[:, :, None], (candidates[:, :, None] - _SCALE) % 12],
        ]

    def moved(self, keys: Integers, start: Integers, end: Integers) -> Integers:
        """Each row's key, moved in its likeliest scale by as many steps as from start to end."""
        # Of scales that tie, the one nearest below the key wins, in whatever transposition.
        tonics = (keys[:, None] - np.arange(12)) % 12
        likeliest = np.take_along_axis(self.posterior, tonics, axis=1).round(9).argmax(axis=1)
        tonic = (keys - likeliest)[:, None]

        def steps(of: Integers) -> Integers:
            return np.asarray((of - tonic) // 12 * 7 + _DEGREES[(of - tonic) % 12])

        reached = steps(keys[:, None]) + steps(end) - steps(start)
        return np.asarray(tonic + reached // 7 * 12 + _SCALE[reached % 7])


def count_moves(keys: Integers) -> Floats:
    """A training melody's moves between heights above its final, as (mode, from, to)."""
    above = keys - keys[-1]
    is_minor = np.sum(above % 12 == 3) > np.sum(above % 12 == 4)
    heights = _place(above)
    counts = np.zeros((2, _START + 1, len(_HEIGHTS)))
    moves = np.append(_START, heights[:-1]) * len(_HEIGHTS) + heights
    counts[int(is_minor)].flat = np.bincount(moves, minlength=counts[0].size)
    return counts


def final_inputs(
    keys: Integers, last: Integers, steps: Integers, moves: Floats, finals: Floats
) -> tuple[list[NDArray[Any]], list[NDArray[Any]]]:
    """Inputs for each candidate and for each row, from a Markov chain of heights above the final.

    The final and the mode are hidden, so each is weighed by how well it explains the notes so far.

    Args:
        keys: The melody.
        last: Each row's previous key.
        steps: Each candidate's semitones from that.
        moves: The training melodies' sum of `count_moves`.
        finals: How many of them end on each MIDI key.
    """
    chain, every = _transitions(moves), np.arange(KEYS)
    starts = _place(last[:, None] - every)
    starts[0] = _START
    above = keys[:, None] - every
    logs = np.log(chain)[:, starts, _place(above)] - 2 * (np.abs(above) > _REACH)
    evidence = _TEMPERING * running_sum(delayed(logs.swapaxes(0, 1), 1), 0.98)
    of_final = finals + 0.1 * np.bincount(every % 12, finals)[every % 12] + 0.3
    of_mode = moves[:, _START].sum(axis=1, keepdims=True) + 1
    # Only the finals within reach of the previous note count, by that note's height above them.
    near = np.clip(last[:, None] - _HEIGHTS, 0, KEYS - 1)[:, None]
    joint = np.take_along_axis(evidence + np.log(of_final * of_mode), near, axis=2)
    posterior = softmax(joint.reshape(len(keys), -1))

    reached = _HEIGHTS[:, None] + steps
    is_near = np.abs(reached) <= _REACH
    onward = chain[:, np.arange(_START)[:, None], _place(reached)] * is_near
    predicted = posterior @ onward.reshape(-1, len(steps))
    predicted[0] = posterior[0] @ (chain[:, _START, _place(reached)] * is_near).reshape(
        -1, len(steps)
    )
    major, minor = np.hsplit(posterior, 2)
    heights = major + minor
    degrees = heights @ one_hot(_HEIGHTS % 12, 12)
    height = heights @ _HEIGHTS
    of_candidates = [
        np.log(predicted + 1e-3) / 2 + 2,
        degrees[:, (np.arange(12) - steps[:, None]) % 12],
        (height[:, None] + steps) / 8,
        heights[:, _REACH - steps],
    ]
    return of_candidates, [degrees, minor.sum(axis=1), degrees.max(axis=1), height / 8]


def _transitions(moves: Floats) -> Floats:
    """The counts as probabilities, smoothed toward common heights that lie near."""
    apart = np.abs(_HEIGHTS[:, None] - _HEIGHTS)
    visits = moves.sum(axis=1)
    visits += 0.1 * visits.sum(axis=0)
    likely = (visits @ (apart % 12 == 0) + 0.5) * (visits.sum(axis=0) @ np.exp(-apart / 2) + 0.1)
    visits += 20 * likely / likely.sum(axis=1, keepdims=True)
    nearness = np.vstack([np.exp(-np.maximum(apart, 2) / 2.5), np.ones(len(_HEIGHTS))])
    prior = visits[:, None] * nearness
    smoothed = moves + _PRIOR_NOTES * prior / prior.sum(axis=2, keepdims=True)
    return np.asarray(smoothed / smoothed.sum(axis=2, keepdims=True))


def _place(heights: Integers) -> Integers:
    return np.clip(heights, -_REACH, _REACH) + _REACH
