"""The voices within one track, which says nothing about them."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from replication.errors import ReplicationError
from replication.score.lines import MAX_LINES

Sound = tuple[int, int, int]
"""Onset, end and MIDI key."""

_USUAL_SHARE = 0.25
"""A track has as many steady voices as sound together at this share of its onsets, or more."""


def streams(sounds: Sequence[Sound]) -> list[list[int]]:
    """Places in `sounds`, which are in order of onset, as lines from the top down.

    Notes that enter together go to the voices that are free, in order of height, and as near as
    can be to where those voices lie. Any left over form further lines.
    """
    chords = _chords(sounds)
    homes = _registers(sounds, chords)
    lines: list[list[int]] = [[] for _ in homes]
    for chord in chords:
        now = sounds[chord[0]][0]
        free = [n for n, line in enumerate(lines) if not line or sounds[line[-1]][1] <= now]
        steady = [n for n in free if n < len(homes)]
        near = [(homes[n] + sounds[lines[n][-1]][2]) / 2 if lines[n] else homes[n] for n in steady]
        keys = [sounds[place][2] for place in chord]
        if len(keys) <= len(near):
            taken = dict(zip(chord, (steady[n] for n in _aligned(keys, near)), strict=True))
        else:
            taken = dict(zip((chord[n] for n in _aligned(near, keys)), steady, strict=True))
        spare = iter([*free[len(steady) :], *range(len(lines), len(lines) + len(chord))])
        for place in chord:
            line = taken[place] if place in taken else next(spare)
            if line == len(lines):
                lines.append([])
            lines[line].append(place)
    return [line for line in lines if line]


def _chords(sounds: Sequence[Sound]) -> list[list[int]]:
    """The notes that enter together, from the top down."""
    entries = {
        onset: list(chord)
        for onset, chord in groupby(range(len(sounds)), key=lambda place: sounds[place][0])
    }

    def top_down(chord: list[int]) -> list[int]:
        if len(chord) > MAX_LINES:
            raise _too_many()
        ranks = {}
        for place in chord:
            _, end, key = sounds[place]
            leaves_first = any(sounds[n][2] == key and sounds[n][1] > end for n in chord)
            # Of two in unison, the one that leaves first is the upper if it leaves upward.
            steps = [sounds[n][2] - key for n in entries.get(end, ())] if leaves_first else []
            ranks[place] = (key, min(steps, key=abs, default=0))
        return sorted(chord, key=ranks.__getitem__, reverse=True)

    return list(map(top_down, entries.values()))


def _too_many() -> ReplicationError:
    return ReplicationError(f"more than the limit of {MAX_LINES} notes at once in a track")


def _registers(sounds: Sequence[Sound], chords: Sequence[Sequence[int]]) -> list[float]:
    """The mean key of each steady voice, from the moments at which all of them sound."""
    moments: list[list[int]] = []
    held: list[int] = []
    for chord in chords:
        held = [place for place in held if sounds[place][1] > sounds[chord[0]][0]] + list(chord)
        if len(held) > MAX_LINES:
            raise _too_many()
        moments.append(sorted((sounds[place][2] for place in held), reverse=True))
    count = sorted(map(len, moments), reverse=True)[int(_USUAL_SHARE * len(moments))]
    return list(map(fmean, zip(*(keys for keys in moments if len(keys) == count), strict=True)))


def _aligned(few: Sequence[float], many: Sequence[float]) -> tuple[int, ...]:
    """For each of `few`, its place among `many`: in order, at the least distance in all."""
    if len(few) == len(many):
        return tuple(range(len(few)))
    best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())] * (len(many) - len(few) + 1)
    for place, height in enumerate(few):
        for skipped, (cost, chosen) in enumerate(best):
            here = (cost + abs(height - many[place + skipped]), (*chosen, place + skipped))
            best[skipped] = min(here, best[skipped - 1]) if skipped else here
    return best[-1][1]
