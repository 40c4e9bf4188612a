"""Notes that sound right and are written under the wrong name, such as Db for C#."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from replication.checking.faults import Finding, whose
from replication.checking.harmonies import Harmony, Sung, Verticality, is_chord, steps
from replication.score.model import Score
from replication.score.pitch import note_name
from replication.theory.chords import SHARP_SIXTH, Tone
from replication.theory.keys import scale
from replication.theory.voice_leading import CHROMATIC

_ENHARMONIC = 12
"""The fifths between two names of one pitch."""


class Misspelling(NamedTuple):
    voice: int
    sung: Sung
    meant: Tone

    def finding(self) -> Finding:
        right = note_name(self.meant.fifths)
        message = f"The {whose(self.voice, self.sung)} should be written as {right}."
        return Finding("misspelling", self.sung.note.onset, message, [(self.voice, self.sung)])


def misspellings(harmonies: Sequence[Harmony]) -> Iterator[Misspelling]:
    """The notes outside the key that make more sense under another name."""
    for harmony, following in zip_longest(harmonies, harmonies[1:]):
        own = scale(harmony.key)
        for moment in harmony.moments:
            for voice, sung in enumerate(moment.voices):
                if not sung or sung.note.onset != moment.onset or sung.tone.fifths in own:
                    continue
                # The other name is the one that lies towards the key.
                shift = _ENHARMONIC if sung.tone.fifths < harmony.key.fifths else -_ENHARMONIC
                meant = Tone(sung.tone.midi, sung.tone.fifths + shift)
                if _is_meant(meant, sung, moment, harmony, following):
                    yield Misspelling(voice, sung, meant)


def _is_meant(
    meant: Tone, sung: Sung, moment: Verticality, harmony: Harmony, following: Harmony | None
) -> bool:
    """Whether a note's other name suits the chord better, or else the line."""
    names = moment.names - {sung.tone.fifths} | {meant.fifths}
    goal = sung.ahead[0] if sung.ahead else None
    is_in_key = meant.fifths in scale(harmony.key)
    if any(abs(name - sung.tone.fifths) == CHROMATIC for name in moment.names):
        return False  # It is a clash.
    if is_chord(moment.names):
        # A diminished or dominant seventh is a chord under either name, so its resolution decides.
        if not (goal and is_chord(names) and steps(meant, goal)) or steps(sung.tone, goal):
            return False
        return is_in_key or (goal.midi > meant.midi and goal.fifths in _roots(following))
    if moment.onset == harmony.onset and is_chord(names) and max(names) - min(names) < SHARP_SIXTH:
        # A chromatic note that resolves by a semitone is spelled for its line.
        resolves = goal is not None and steps(sung.tone, goal) and abs(goal.midi - meant.midi) == 1
        return not resolves or (is_in_key and all(sung in each.voices for each in harmony.moments))
    return is_in_key and not (goal and steps(sung.tone, goal))


def _roots(harmony: Harmony | None) -> tuple[int, ...]:
    """The root of a chord, and for a six-four that of the dominant which it delays too."""
    if not (harmony and harmony.chord):
        return ()
    root, _, fifth, *seventh = harmony.chord.names
    return (root, fifth) if harmony.inversion == 2 and not seventh else (root,)


def respelled(score: Score, mistakes: Sequence[Misspelling]) -> Score:
    voices = []
    for place, voice in enumerate(score.voices):
        meant = {
            note.onset: each.meant.pitch
            for each in mistakes
            if each.voice == place
            for note in voice.between(each.sung.note.onset, each.sung.note.end)
        }
        notes = (note._replace(pitch=meant.get(note.onset, note.pitch)) for note in voice.notes)
        voices.append(replace(voice, notes=tuple(notes)))
    return replace(score, voices=tuple(voices))
