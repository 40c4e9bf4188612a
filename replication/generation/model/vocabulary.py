"""The chord vocabulary: ten qualities on each of twelve roots.

A chord is a number, so that an array can hold it: ten times its root's pitch class, plus the index
of its quality. A classifier's class is the same number with the root counted from the tonic.
"""

from functools import cache

import numpy as np

from replication.score.pitch import Key
from replication.theory.chords import QUALITIES, Chord, spell_chord
from replication.theory.keys import tonic_class

CHORD_QUALITIES = ("maj", "min", "dim", "aug", "sus4", "7", "maj7", "min7", "hdim7", "dim7")
"""The qualities, in the order in which the model files number them."""

UNSET_CHORD = CHORDS = 12 * len(CHORD_QUALITIES)
"""The number after the last chord's stands for one that is not settled."""

PITCH_CLASSES = [
    tuple((root + interval) % 12 for interval in QUALITIES[quality])
    for root in range(12)
    for quality in CHORD_QUALITIES
]
"""Each chord's notes, from the root up."""

MEMBERS = np.array(
    [
        [notes.index(note) + 1 if note in notes else 0 for note in range(12)]
        for notes in [*PITCH_CLASSES, ()]
    ]
)
"""Indexed by chord and pitch class: 1 for the root, 2 for the third, and so on, or else 0."""

ABOVE_TONIC = np.array(
    [[*np.roll(range(CHORDS), len(CHORD_QUALITIES) * tonic), UNSET_CHORD] for tonic in range(12)]
)
"""Indexed by the tonic's pitch class and a chord: the chord's class."""


def chord_number(root: int, quality: str) -> int:
    """The chord of a quality on a pitch class."""
    return root % 12 * len(CHORD_QUALITIES) + CHORD_QUALITIES.index(quality)


def tonic_chord(key: Key) -> int:
    return chord_number(tonic_class(key), "min" if key.mode == "minor" else "maj")


def chord_of_class(label: int, key: Key) -> int:
    return (label + tonic_class(key) * len(CHORD_QUALITIES)) % CHORDS


@cache
def nearest_chord(notes: frozenset[int], root: int) -> int:
    """The chord that differs least from these pitch classes, on this root if there is a choice."""

    def distance(chord: int) -> tuple[int, bool]:
        own = PITCH_CLASSES[chord]
        return len(notes.symmetric_difference(own)), own[0] != root

    return min(range(CHORDS), key=distance)


@cache
def chord_in_key(chord: int, key: Key) -> Chord:
    """The chord with this number, as the key spells it."""
    root, quality = divmod(chord, len(CHORD_QUALITIES))
    return spell_chord(root, CHORD_QUALITIES[quality], key)
