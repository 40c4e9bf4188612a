"""The features of a chord's root under a given tune, which is in view on both sides.

They leave out the chords before, so the classifier gives each root's marginal probability. A class
is the root's degree. The terms are those of `features`.
"""

import numpy as np

from replication.generation.model.network import UNKNOWN, Rows, pack
from replication.generation.model.outline import Outline
from replication.generation.model.slots import ON_PULSE
from replication.generation.model.vocabulary import ABOVE_TONIC, CHORD_QUALITIES
from replication.generation.model.window import look_ahead
from replication.score.performance import Floats, Integers
from replication.theory.beats import DOWNBEAT, WEAK
from replication.theory.keys import tonic_class
from replication.theory.voice_leading import SOPRANO

_ROOTS = np.arange(12)
_NO_DEGREE = 12
_LENGTH_BINS = (0.3, 0.4, 0.6, 0.9, 1.1, 1.6, 2.1, 3.1)
"""In pulses."""


def _triads(scale: tuple[int, ...]) -> Floats:
    """Indexed by degree and root: 1 if the triad that a scale has on that root has the degree."""
    above = (_ROOTS[:, None] - _ROOTS) % 12
    is_third = np.isin(above, (3, 4)) & np.isin(_ROOTS, scale)[:, None]
    return (np.isin(above, (0, 7)) | is_third).astype(np.float64)


_TRIADS = np.stack([_triads((0, 2, 4, 5, 7, 9, 11)), _triads((0, 2, 3, 5, 7, 8, 10, 11))])
"""For a major key and a minor one."""


def _around(values: Integers, at: Integers, steps: range, missing: int) -> Integers:
    """The values so many steps from each place, in the shape (places, steps)."""
    places = at[:, None] + steps
    is_inside = (places >= 0) & (places < len(values))
    return np.where(is_inside, values.take(places, mode="clip"), missing)


def _numbers(begins: list[bool]) -> Integers:
    """The number of each slot's group, such as its bar, given which slots begin one."""
    return np.cumsum([False, *begins[1:]])


def _firsts(groups: Integers) -> Integers:
    return np.flatnonzero(np.diff(groups, prepend=-1))


def _character(degrees: Integers, moves: Integers, lengths: Floats) -> Integers:
    """Rates in bins that tell a gospel song from a chorale. Each array has a value a note."""
    rates = [
        (np.mean(lengths < 1), (0.05, 0.15, 0.3, 0.5)),
        (np.mean(np.isin(lengths, (0.25, 0.75))), (0.01, 0.1)),
        (np.mean(lengths == 1.5), (0.01, 0.04, 0.08)),
        (np.mean(np.abs(moves) > 2), (0.15, 0.22, 0.3, 0.4)),
        (np.mean(moves == 0), (0.08, 0.15, 0.23, 0.32)),
        (np.average(np.isin(degrees, (0, 4, 7)), weights=lengths), (0.5, 0.57, 0.64, 0.72)),
    ]
    return np.array([[np.searchsorted(bins, rate) for rate, bins in rates]])


def root_rows(outline: Outline) -> Rows:
    """A row for each slot. Of the outline, only the soprano is read."""
    slots, tune = outline.slots, outline.pitches[:, SOPRANO]
    ahead = look_ahead(outline.masked([SOPRANO], planned=False))
    degrees, minor = (tune - ahead.tonic) % 12, ahead.minor
    pulses = np.array([slot.duration / slot.pulse for slot in slots])
    notes = _numbers(outline.struck[:, SOPRANO].tolist())
    beats = _numbers([slot.phase == ON_PULSE for slot in slots])
    half_bars = _numbers([slot.phase == ON_PULSE and slot.strength != WEAK for slot in slots])
    bars = _numbers([slot.phase == ON_PULSE and slot.strength == DOWNBEAT for slot in slots])
    phrases = np.array([slot.phrase for slot in slots])
    ends, onsets = np.array([phrase[-1] for phrase in outline.phrases]), _firsts(notes)
    lengths = np.add.reduceat(pulses, onsets)
    moves = np.diff(tune[onsets], prepend=tune[0]).clip(-8, 8)

    def opening_degrees(groups: Integers, steps: range) -> Integers:
        return _around(degrees[_firsts(groups)], groups, steps, _NO_DEGREE)

    def profile(groups: Integers, step: int = 0) -> Floats:
        """Each degree's share of the slot's group, or of a later one, in the shape (slots, 12)."""
        times = np.zeros((groups.max() + 1 + step, 12))
        np.add.at(times, (groups, degrees), pulses)
        shares: Floats = times / times.sum(axis=1, keepdims=True).clip(1e-9)
        return shares[groups + step]

    def in_mode(values: Integers) -> Integers:
        return np.asarray(pack(minor, values, _NO_DEGREE + 1))

    closes = _around(degrees[ends], phrases, range(-1, 2), _NO_DEGREE)
    near_moves = _around(moves, notes, range(-1, 4), UNKNOWN)
    columns = {
        "place": ahead.place,
        "borrowed": np.zeros(1, np.int64),
        "character": _character(degrees[onsets], moves, lengths),
        "notes": in_mode(opening_degrees(notes, range(-4, 6))),
        "beats": in_mode(opening_degrees(beats, range(-2, 3))),
        "downbeats": in_mode(opening_degrees(bars, range(-1, 2))),
        "closes": in_mode(closes),
        "before_close": in_mode(_around(degrees[onsets], notes[ends][phrases], range(-1, 0), 0)),
        "notes_left": np.minimum(notes[ends][phrases] - notes, 7),
        "lengths": _around(np.searchsorted(_LENGTH_BINS, lengths), notes, range(-2, 3), UNKNOWN),
        "moves": near_moves,
        "turns": pack(degrees[:, None], near_moves[:, 1:3].clip(-4, 4) + 4, 9),
        "height": (tune - tune[-1]).clip(-12, 14),
        "in_bar": np.searchsorted((0.01, 0.3, 0.55), profile(bars)),
        "in_phrase": np.searchsorted((0.001, 0.2), profile(phrases)),
    }

    def above_root(degree: Integers) -> Integers:
        return np.where(degree[:, None] == _NO_DEGREE, _NO_DEGREE, (degree[:, None] - _ROOTS) % 12)

    def fit(shares: Floats) -> Integers:
        """How much of a profile each root's triad has, in quarters."""
        covered = np.einsum("sd,sdr->sr", shares, _TRIADS[minor[:, 0]])
        return np.asarray(np.rint(4 * covered), np.int64)

    near_notes = map(above_root, opening_degrees(notes, range(-1, 3)).T)
    candidates = {
        "root": pack(minor, _ROOTS, 12),
        **dict(zip(("last", "now", "next", "later"), near_notes, strict=True)),
        "close": above_root(closes[:, 1]),
        "beat": fit(profile(beats)),
        "half_bar": fit(profile(half_bars)),
        "bar": fit(profile(bars)),
        "next_bar": fit(profile(bars, 1)),
    }
    return Rows(columns, candidates)


def root_examples(piece: Outline) -> list[tuple[Rows, Integers]]:
    """The rows and classes of a harmonised tune."""
    tonics = [tonic_class(slot.key) for slot in piece.slots]
    return [(root_rows(piece), ABOVE_TONIC[tonics, piece.chords] // len(CHORD_QUALITIES))]
