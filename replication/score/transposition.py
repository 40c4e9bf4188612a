"""Transposition by spelling (section 2.2 of Lichtenwalter et al., 2009)."""

from dataclasses import replace
from functools import cache

from replication.score.model import Note, Score
from replication.score.pitch import Interval, Key, Pitch


def nearest_interval(fifths: int) -> Interval:
    """The shorter way to move that far along the line of fifths; a tritone goes down."""
    return Interval(fifths, (7 * fifths + 6) % 12 - 6)


def transpose(score: Score, interval: Interval) -> Score:
    """Move every note and key signature."""
    move = cache(lambda pitch: pitch and Pitch.transposed(pitch, interval))
    voices = tuple(
        replace(
            voice,
            notes=tuple(
                Note(note.onset, note.duration, move(note.pitch), *note[3:]) for note in voice.notes
            ),
        )
        for voice in score.voices
    )
    bars = tuple(
        bar._replace(key=bar.key and Key(bar.key.fifths + interval.fifths, bar.key.mode))
        for bar in score.bars
    )
    return replace(score, voices=voices, bars=bars)
