"""Ties between the notes of one voice."""

from collections.abc import Sequence

from replication.score.model import Note


def without_loose_ties(notes: Sequence[Note]) -> tuple[Note, ...]:
    """Drop each tie that leads to another pitch or to nothing, as one into an ending may."""
    return tuple(
        note._replace(tied=False)
        if note.tied and (place + 1 == len(notes) or notes[place + 1].pitch != note.pitch)
        else note
        for place, note in enumerate(notes)
    )


def merge_ties(notes: Sequence[Note]) -> list[Note]:
    """One note for each sound. Unlike the notes of a `Voice`, these may cross bar lines."""
    merged: list[Note] = []
    for note in notes:
        if merged and merged[-1].tied and merged[-1].pitch == note.pitch:
            held = merged[-1]
            merged[-1] = note._replace(
                onset=held.onset,
                duration=held.duration + note.duration,
                fermata=held.fermata or note.fermata,
                lyrics=held.lyrics,
            )
        else:
            merged.append(note)
    return merged
