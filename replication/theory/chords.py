"""Chord qualities, and spelled notes and chords.

A note's name is a number of fifths above C, so G is 1, F# is 6 and Bb is -2. Plain integers keep
the spelling, and are quick to compare, which a search does millions of times.
"""

from collections.abc import Collection, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from replication.score.pitch import Key, Pitch
from replication.theory import sonority

# The members of a chord, in fifths above its root.
ROOT, MINOR_SECOND, SECOND, MINOR_THIRD, MAJOR_THIRD, FOURTH = 0, -5, 2, -3, 4, -1
DIMINISHED_THIRD, FLAT_FIFTH, FIFTH, SHARP_FIFTH = -10, -6, 1, 8
DIMINISHED_SEVENTH, MINOR_SEVENTH, MAJOR_SEVENTH = -9, -2, 5
SHARP_FOURTH, FLAT_SIXTH, SIXTH, SHARP_SIXTH = 6, -4, 3, 10

_TRIADS_AND_SEVENTHS = {
    "maj": (ROOT, MAJOR_THIRD, FIFTH),
    "min": (ROOT, MINOR_THIRD, FIFTH),
    "dim": (ROOT, MINOR_THIRD, FLAT_FIFTH),
    "aug": (ROOT, MAJOR_THIRD, SHARP_FIFTH),
    "sus4": (ROOT, FOURTH, FIFTH),
    "sus2": (ROOT, SECOND, FIFTH),
    "7": (ROOT, MAJOR_THIRD, FIFTH, MINOR_SEVENTH),
    "maj7": (ROOT, MAJOR_THIRD, FIFTH, MAJOR_SEVENTH),
    "min7": (ROOT, MINOR_THIRD, FIFTH, MINOR_SEVENTH),
    "hdim7": (ROOT, MINOR_THIRD, FLAT_FIFTH, MINOR_SEVENTH),
    "dim7": (ROOT, MINOR_THIRD, FLAT_FIFTH, DIMINISHED_SEVENTH),
    "minmaj7": (ROOT, MINOR_THIRD, FIFTH, MAJOR_SEVENTH),
}

QUALITY_NAMES = tuple(_TRIADS_AND_SEVENTHS)
"""The qualities that the `pop`, `chorale` and `paper` models know, in the order of their files."""

AUGMENTED_SIXTHS = {
    "italian": (ROOT, MAJOR_THIRD, SHARP_SIXTH),
    "french": (ROOT, MAJOR_THIRD, SHARP_FOURTH, SHARP_SIXTH),
    "german": (ROOT, MAJOR_THIRD, FIFTH, SHARP_SIXTH),
}
"""The root of an augmented sixth is taken to be its usual bass, as on a lead sheet: Ab in C."""

QUALITY_FIFTHS: dict[str, tuple[int, ...]] = {
    **_TRIADS_AND_SEVENTHS,
    "5": (ROOT, FIFTH),
    "maj6": (ROOT, MAJOR_THIRD, FIFTH, SIXTH),
    "min6": (ROOT, MINOR_THIRD, FIFTH, SIXTH),
    "7sus4": (ROOT, FOURTH, FIFTH, MINOR_SEVENTH),
    **AUGMENTED_SIXTHS,
}
"""The members of each quality, under the names of Harte et al. (2005) where they have one."""


def pitch_class(name: int) -> int:
    """The semitones above C of a note's name."""
    return 7 * name % 12


def interval_number(fifths: int) -> int:
    """The size of an interval within the octave: 1 for a unison, 5 for any fifth."""
    return 4 * fifths % 7 + 1


def accidental(sharps: int) -> str:
    return "#" * sharps if sharps > 0 else "b" * -sharps


QUALITIES = {quality: tuple(map(pitch_class, shape)) for quality, shape in QUALITY_FIFTHS.items()}
"""The members of each quality, in semitones above the root."""

DIMINISHED = ("dim", "dim7", "hdim7")

SHAPES = {
    quality: shape
    for quality, shape in _TRIADS_AND_SEVENTHS.items()
    if quality not in ("sus2", "minmaj7")
}
"""The qualities that count as chords in a chorale. The other two arise there only in passing."""

_QUALITY_OF_SHAPE = {shape: quality for quality, shape in SHAPES.items()}


def nearest_quality(intervals: Collection[int], among: Sequence[str] = QUALITY_NAMES) -> str:
    """The quality that differs from these semitones above a root in the fewest tones.

    >>> nearest_quality({0, 2, 4, 7, 10})
    '7'
    """
    return min(among, key=lambda name: len(set(intervals) ^ set(QUALITIES[name])))


class Tone(NamedTuple):
    """A spelled pitch: its MIDI note number, and its name in fifths above C."""

    midi: int
    fifths: int

    @classmethod
    def of(cls, pitch: Pitch) -> "Tone":
        return cls(pitch.midi, pitch.fifths)

    @property
    def pitch(self) -> Pitch:
        return Pitch.spell(self.midi, self.fifths)

    @property
    def staff_position(self) -> int:
        """The tone's place on the staff: a second up is one more, whatever the accidentals."""
        return (7 * self.midi - self.fifths) // 12


class Chord(NamedTuple):
    """A root in fifths above C, and the members in fifths above the root, stacked in thirds."""

    root: int
    shape: tuple[int, ...]

    @property
    def quality(self) -> str:
        return _QUALITY_OF_SHAPE.get(self.shape, "other")

    @property
    def names(self) -> tuple[int, ...]:
        """The chord's notes, in fifths above C."""
        return _names(self)


@cache
def _names(chord: Chord) -> tuple[int, ...]:
    return tuple(chord.root + member for member in chord.shape)


def stacked(names: Collection[int]) -> Chord:
    """The chord that these names make when they are stacked in thirds.

    >>> chord = stacked({-1, 1, 2, 5})  # F, G, D and B
    >>> chord.root, chord.quality
    (1, '7')
    """
    root, *others = sonority.in_thirds(sorted(names))
    return Chord(root, (ROOT, *(name - root for name in others)))


def tonic_chord(key: Key) -> Chord:
    return Chord(key.tonic, SHAPES["min" if key.mode == "minor" else "maj"])


def spell_chord(root: int, quality: str, key: Key) -> Chord:
    """The chord on a pitch class, spelled so that its notes lie nearest to the key's.

    >>> from replication.score.pitch import note_name
    >>> [note_name(name) for name in spell_chord(6, "maj7", Key(0, "major")).names]
    ['Gb', 'Bb', 'Db', 'F']
    """
    shape = QUALITY_FIFTHS[quality]
    return Chord(_name_near(root, _centre(key) - sum(shape) / len(shape)), shape)


@cache
def spell(midi: int, names: tuple[int, ...], key: Key) -> Tone:
    """A pitch under one of a chord's names, or else under the name nearest to chord and key.

    >>> e_major = spell_chord(4, "maj", Key(0, "minor"))
    >>> print(spell(68, e_major.names, Key(0, "minor")).pitch)
    G#4
    """
    for name in names:
        if pitch_class(name) == midi % 12:
            return Tone(midi, name)
    return Tone(midi, _name_near(midi, fmean([_centre(key), fmean(names)])))


def _centre(key: Key) -> float:
    """The middle of a key's notes on the line of fifths.

    That of the signature's seven notes is 2 fifths above the major tonic. Accidentals are mostly
    sharps, above all in a minor key, and move it up.
    """
    return key.fifths + (3.0 if key.mode == "minor" else 2.4)


def _name_near(midi: int, centre: float) -> int:
    """The name of a pitch or pitch class that is nearest to a place on the line of fifths."""
    name = 7 * midi % 12
    return name + 12 * round((centre - name) / 12)
