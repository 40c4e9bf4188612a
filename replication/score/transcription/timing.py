"""Written times for played notes, which may come a little early or late and be cut short."""

import numpy as np

from replication.score.model import QUARTER
from replication.score.performance import Floats, Integers, Notes

# How a quarter note may be divided, the plainest ways first.
_DIVISIONS = ((1,), (2,), (4, 3), (8, 6), (16, 12))
_SHORTEST = QUARTER // 16

# How far from its place a note may lie, in quarters: under half a 64th, up to just under a 32nd.
_LEAST_PLAY, _MOST_PLAY = 0.03, 0.12

_MOST_SPREAD = 0.12
"""A gap that is further than this share of its note from the usual one is taken for a rest."""

_STACCATO = 0.45
"""A usual gap longer than this share of its note is a rest, and not a way of playing."""


def quantise(notes: Notes) -> tuple[Integers, Integers]:
    """Each note's onset and end in ticks."""
    played = notes["onset"]
    off_grid = np.minimum(_distance(played, 4), _distance(played, 3))
    play = float(np.clip(2 * np.quantile(off_grid, 0.9), _LEAST_PLAY, _MOST_PLAY))
    onsets = _onsets(played, play)
    tracks = np.split(
        np.argsort(notes["track"], kind="stable"), np.bincount(notes["track"]).cumsum()
    )
    ends = np.empty_like(onsets)
    for track in filter(len, tracks):
        ends[track] = _ends(onsets[track], notes["end"][track], play)
    return _ticks(onsets), np.maximum(_ticks(ends), _ticks(onsets) + _SHORTEST)


def _ticks(quarters: Floats) -> Integers:
    return np.rint(quarters * QUARTER).astype(np.int64)


def _snapped(times: Floats, division: int) -> Floats:
    return np.rint(times * division) / division


def _distance(times: Floats, division: int) -> Floats:
    return np.abs(times - _snapped(times, division))


def _onsets(played: Floats, play: float) -> Floats:
    """All that starts within one beat takes the plainest division that fits it."""
    _, firsts, beat = np.unique(np.floor(played), return_index=True, return_inverse=True)
    onsets = _snapped(played, _DIVISIONS[-1][0])
    for divisions in reversed(_DIVISIONS):
        misses = np.array([np.maximum.reduceat(_distance(played, d), firsts) for d in divisions])
        best = np.array(divisions)[misses.argmin(axis=0)][beat]
        onsets = np.where(misses.min(axis=0)[beat] <= play, np.rint(played * best) / best, onsets)
    return onsets


def _nearest_entry(onsets: Floats, times: Floats) -> Floats:
    """For each note, the later onset in its track that lies nearest to a time; or infinity."""
    entries = np.append(np.unique(onsets), np.inf)
    earliest = np.searchsorted(entries, onsets, side="right")
    after = np.maximum(np.searchsorted(entries, times), earliest)
    before = np.maximum(after - 1, earliest)
    return np.where(
        times - entries[before] < entries[after] - times, entries[before], entries[after]
    )


def _ends(onsets: Floats, played: Floats, play: float) -> Floats:
    """A note lasts until a later one if the gap, or overlap, is one that this track often has."""
    lengths = np.maximum(played - onsets, _SHORTEST / QUARTER)
    gaps = _nearest_entry(onsets, played) - played
    # A program that shortens notes does not end them on eighths, so these gaps are all rests.
    is_as_written = np.mean(_distance(played, 2) < 0.005) > 0.8
    missing, margin = _articulation(lengths, np.zeros_like(gaps) if is_as_written else gaps)
    expected, margin = played + missing, margin + play
    low, high = np.maximum(expected - margin, onsets + _SHORTEST / QUARTER / 2), expected + margin

    ends = _snapped(expected, _DIVISIONS[-1][0])
    grids = (_snapped(expected, d) for divisions in reversed(_DIVISIONS) for d in divisions[::-1])
    for candidates in (*grids, _nearest_entry(onsets, expected)):
        ends = np.where((low <= candidates) & (candidates <= high), candidates, ends)
    return _without_slurred_overlaps(onsets, ends)


def _articulation(lengths: Floats, gaps: Floats) -> tuple[Floats, Floats]:
    """How much each note is expected to lack of its written length, and give or take how much."""
    followed = np.isfinite(gaps)
    if not followed.any() or (share := np.median((gaps / lengths)[followed])) > _STACCATO:
        return np.zeros_like(lengths), np.zeros_like(lengths)

    def misfit(missing: Floats) -> Floats:
        return np.asarray(np.minimum(np.abs(missing - gaps) / lengths, _MOST_SPREAD)[followed])

    # Some programs shorten by a share of the length, and others by a fixed time.
    ways = (share * lengths, np.full_like(lengths, np.median(gaps[followed])))
    missing = min(ways, key=lambda way: misfit(way).mean())
    spread = min(2 * np.median(misfit(missing)), _MOST_SPREAD)
    return missing, np.abs(missing) / 2 + 1.5 * spread * lengths


def _without_slurred_overlaps(onsets: Floats, ends: Floats) -> Floats:
    """In a track of single notes, one that reaches a little way into the next ends there."""
    if np.mean(np.diff(onsets, append=np.inf) == 0) > 0.1:
        return ends
    lengths, overlaps = ends - onsets, ends[:-1] - onsets[1:]
    slurred = (overlaps > 0) & (overlaps <= np.minimum(lengths[:-1], lengths[1:]) / 2)
    return np.append(np.where(slurred, onsets[1:], ends[:-1]), ends[-1])
