"""The rules of part-writing, each defined once for the composer and for `check`.

These functions only say whether a rule is broken. What that costs is for the composer to decide,
and which notes and chords to hold against each other is for the caller.

Voices count from the top. A note's name is in fifths above C. `earlier` and `later` are what a
voice or a pair of voices sings in turn, and `left` and `reached` are the chords at those moments.
"""

from collections.abc import Sequence
from functools import cache

from replication.score.model import RANGES
from replication.score.pitch import Key, Pitch
from replication.theory.chords import (
    DIMINISHED_THIRD,
    FIFTH,
    FOURTH,
    MAJOR_SEVENTH,
    MAJOR_THIRD,
    Chord,
    Tone,
)

SOPRANO, ALTO, TENOR, BASS = range(4)

OCTAVE, PERFECT_FIFTH = 12, 7
"""In semitones."""

CHROMATIC = 7
"""The fifths between a note and its sharp."""

Dyad = tuple[int, int]
"""The MIDI note numbers of two voices at one moment, the upper voice first."""


@cache
def is_step(first: Tone, second: Tone) -> bool:
    """Whether two tones are a major or a minor second apart."""
    return (
        abs(first.staff_position - second.staff_position) == 1
        and abs(first.midi - second.midi) <= 2
    )


@cache
def dissonance(chord: Chord) -> int | None:
    """The chord's seventh or suspended fourth, which must fall by step."""
    if chord.shape[1:] == (FOURTH, FIFTH):
        return chord.names[1]
    return chord.names[3] if len(chord.shape) > 3 else None


@cache
def leading_tone(chord: Chord, key: Key) -> int | None:
    """The member that leads up a semitone, in this key or in one that the chord points to."""
    is_augmented_sixth = chord.shape[1] == DIMINISHED_THIRD
    if (
        is_augmented_sixth
        or chord.quality in ("dim", "dim7")
        or (chord.quality == "hdim7" and chord.root > key.fifths + 5)
    ):
        return chord.root
    third = chord.root + MAJOR_THIRD
    is_dominant = chord.quality == "7" or third >= key.fifths + 5
    return third if third in chord.names and is_dominant else None


def is_six_four(chord: Chord, bass: Tone) -> bool:
    return len(chord.shape) == 3 and bass.fifths == chord.root + FIFTH


def is_false_relation(name: int, left: Chord, reached: Chord) -> bool:
    """Whether a note of the chord reached is a chromatic form of one in the chord left."""
    lost = (other for other in left.names if other not in reached.names)
    return any(abs(name - other) == CHROMATIC for other in lost)


# The rules for one chord.


def is_out_of_range(voice: int, midi: int) -> bool:
    """Whether a note is higher or lower than Bach's chorales take this voice."""
    return midi not in RANGES[voice]


def are_crossed(dyad: Dyad) -> bool:
    """Whether the upper voice is below the lower."""
    upper, lower = dyad
    return upper < lower


def are_too_far_apart(upper_voice: int, dyad: Dyad) -> bool:
    """Whether the soprano or the alto is more than an octave above the next voice down."""
    upper, lower = dyad
    return upper_voice in (SOPRANO, ALTO) and upper - lower > OCTAVE


def lacks_third(chord: Chord, names: Sequence[int]) -> bool:
    """Whether no voice has the chord's third, or the fourth that stands for it."""
    return chord.names[1] not in names


def doubles_leading_tone(chord: Chord, names: Sequence[int], key: Key) -> bool:
    """Whether two voices have the key's leading tone, or that of a key the chord points to."""
    return names.count(key.tonic + MAJOR_SEVENTH) > 1 or names.count(leading_tone(chord, key)) > 1


def doubles_seventh(chord: Chord, names: Sequence[int]) -> bool:
    """Whether two voices have the chord's seventh or suspended fourth."""
    return names.count(dissonance(chord)) > 1


# The rules for one voice as it moves.


def is_augmented(earlier: Tone, later: Tone) -> bool:
    """Whether a voice moves by an augmented interval, other than a chromatic semitone."""
    lower, higher = sorted((earlier, later), key=lambda tone: tone.staff_position)
    return higher.fifths - lower.fifths > 5 and higher.staff_position != lower.staff_position


def is_wide_leap(earlier: Tone, later: Tone) -> bool:
    """Whether a voice leaps a major or minor seventh, or more than an octave."""
    size = abs(later.midi - earlier.midi)
    return size > OCTAVE or size in (10, 11)


def leaves_leading_tone(
    voice: int, earlier: Tone, later: Tone, left: Chord, reached: Chord, key: Key
) -> bool:
    """Whether a leading tone fails to rise a semitone although the chord reached has that note.

    An inner voice may drop a third to the fifth of the chord, as Bach's do at cadences.
    """
    goal = earlier.fifths - 5
    if earlier.fifths != leading_tone(left, key) or goal not in reached.names:
        return False
    move = later.midi - earlier.midi
    is_inner_drop = voice in (ALTO, TENOR) and move == -4
    return not (move == 1 or is_inner_drop or earlier.fifths in reached.names)


def leaves_seventh(earlier: Tone, later: Tone, left: Chord, reached: Chord) -> bool:
    """Whether a seventh or suspended fourth neither falls by step nor stays a dissonance."""
    move = later.midi - earlier.midi
    stays = move == 0 and later.fifths == dissonance(reached)
    return earlier.fifths == dissonance(left) and move not in (-1, -2) and not stays


def makes_false_relation(earlier: Tone, later: Tone, left: Chord, reached: Chord) -> bool:
    """Whether a voice takes the chromatic form of a note that it did not have itself."""
    is_own = abs(later.fifths - earlier.fifths) == CHROMATIC
    return not is_own and is_false_relation(later.fifths, left, reached)


# The rules for two voices as they move.


def are_parallel(earlier: Dyad, later: Dyad) -> bool:
    """Whether both voices move, from fifth to fifth or octave to octave, in any direction.

    >>> are_parallel((67, 60), (69, 62)), are_parallel((67, 60), (67, 60))
    (True, False)
    """
    (first, second), (first_to, second_to) = earlier, later
    return first != first_to and second != second_to and keep_perfect_interval(earlier, later)


def keep_perfect_interval(earlier: Dyad, later: Dyad) -> bool:
    """Whether both dyads sound as fifths, or both as octaves, of any compass."""
    interval = abs(earlier[0] - earlier[1]) % OCTAVE
    return interval in (0, PERFECT_FIFTH) and interval == abs(later[0] - later[1]) % OCTAVE


def is_spelled_perfect(one: Tone | Pitch, other: Tone | Pitch) -> bool:
    """Whether what sounds as a fifth or an octave is written as one, unlike a diminished sixth."""
    return abs(one.fifths - other.fifths) <= FIFTH


def are_contrary(earlier: Dyad, later: Dyad) -> bool:
    """Whether one voice rises as the other falls."""
    (first, second), (first_to, second_to) = earlier, later
    return (first_to - first) * (second_to - second) < 0


def are_hidden(earlier: Dyad, later: Dyad) -> bool:
    """Whether two voices move the same way into a fifth or an octave, the upper one by leap.

    >>> are_hidden((64, 48), (69, 50))
    True
    """
    (upper, lower), (upper_to, lower_to) = earlier, later
    is_perfect = (upper_to - lower_to) % OCTAVE in (0, PERFECT_FIFTH)
    leap = upper_to - upper
    return is_perfect and abs(leap) > 2 and leap * (lower_to - lower) > 0


def overlap(earlier: Dyad, later: Dyad) -> bool:
    """Whether either voice moves past the note that the other has just left."""
    (upper, lower), (upper_to, lower_to) = earlier, later
    return lower_to > upper or upper_to < lower
