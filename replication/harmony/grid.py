"""Where the bar lines are, and the frames between them. Times are in quarter notes."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from replication.errors import ReplicationError
from replication.score.model import Meter
from replication.score.performance import Floats, Performance

MAX_FRAMES = 50_000

_UNMETERED = Meter(4, 4)
_PLACES = 24
"""The places within a quarter note at which its beat may be found."""

# How many times the evidence for the file's own beats and bar lines must be outweighed.
_BEAT_DOUBT, _BAR_DOUBT, _HALF_BAR_DOUBT = 1.3, 1.2, 2.0
_LEAST_BARS = 8


class Grid(NamedTuple):
    """Frames that cover the music."""

    edges: Floats
    places: Floats
    """How far into its bar each frame starts, as a share of a full one."""
    on_beat: Floats

    @property
    def middles(self) -> Floats:
        return (self.edges[:-1] + self.edges[1:]) / 2


def beat_length(meter: Meter) -> float:
    is_compound = meter.beat_type >= 8 and meter.beats % 3 == 0
    return (12 if is_compound else 4) / meter.beat_type


def bar_length(meter: Meter) -> float:
    return 4 * meter.beats / meter.beat_type


def half_measure(meter: Meter) -> float:
    return bar_length(meter) / 2


def frames(performance: Performance, length: Callable[[Meter], float], shift: float = 0) -> Grid:
    """Each bar cut into frames of a `length` that suits its meter, all `shift` quarters later."""
    unit, bars = performance.resolution, performance.bars
    spans = [
        (bar.onset / unit + shift, bar.end / unit + shift, bar.offset / unit, meter)
        for bar in bars
        for meter in [bar.meter or _UNMETERED]
    ]
    if shift:  # What comes before the first bar line is a pickup.
        meter = spans[0][3]
        spans.insert(0, (0, shift, (spans[0][2] - shift) % bar_length(meter), meter))
    end = performance.notes["end"].max()
    starts: list[float] = []
    places, on_beat = [], []
    for start, stop, offset, meter in spans:
        step, full, beat = length(meter), bar_length(meter), beat_length(meter)
        if len(starts) + (stop - start) / step > MAX_FRAMES:
            raise ReplicationError(f"longer than the limit of {MAX_FRAMES:,} frames to analyse")
        place = offset
        while (time := start + place - offset) < min(stop, end) - 1e-6:
            starts.append(time)
            places.append(place % full / full)
            on_beat.append(place % beat == 0)
            place = (np.floor(place / step + 1e-6) + 1) * step
    last = min(starts[-1] + length(spans[-1][3]), spans[-1][1]) if starts else end
    return Grid(np.array([*starts, max(last, end)]), np.array(places), np.array(on_beat, float))


def bar_shift(performance: Performance) -> float:
    """How much later than the file's bar lines the music's own come.

    Beats, and then bars, begin where the most long and low notes do. The shift is the same for
    the whole piece, and a score's bar lines are never doubted.
    """
    bars, notes = performance.bars, performance.notes
    if performance.notated or len(bars) < _LEAST_BARS:
        return 0
    meter = Counter(bar.meter for bar in bars).most_common(1)[0][0] or _UNMETERED
    origins = np.array([(bar.onset - bar.offset) / performance.resolution for bar in bars])
    lines = np.array([bar.onset / performance.resolution for bar in bars])
    within = notes["onset"] - origins[np.searchsorted(lines, notes["onset"], side="right") - 1]
    depth = (notes["pitch"].mean() - notes["pitch"]) / 12
    weights = np.minimum(notes["end"] - notes["onset"], 2) * np.exp(np.clip(depth, -2, 2))
    size = max(1, round(bar_length(meter) * _PLACES))
    exact = np.bincount(np.rint(within * _PLACES).astype(int) % size, weights, size).astype(float)
    struck = exact + (np.roll(exact, 1) + np.roll(exact, -1)) / 2  # for loose timing

    step = np.gcd(size, _PLACES)
    phase = _strongest(struck.reshape(-1, step).sum(axis=0), _BEAT_DOUBT)
    beats = struck[phase::step]
    downbeat = _strongest(beats, _BAR_DOUBT)
    if 2 * downbeat == len(beats):  # Many phrases end on a long note in the middle of the bar.
        downbeat *= _strongest(beats[::downbeat], _HALF_BAR_DOUBT)
    return float(phase + step * downbeat) / _PLACES


def _strongest(strengths: Floats, doubt: float) -> int:
    return int(strengths.argmax()) if strengths.max() > doubt * strengths[0] else 0
