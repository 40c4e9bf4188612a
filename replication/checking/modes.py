"""Telling a piece in a church mode from one in a major or minor key.

The analyser knows only major and minor, so it reads E Aeolian as G major, and F# as a leading tone.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from replication.score.model import Score, Voice
from replication.score.pitch import MODES, Key, note_name
from replication.theory.chords import (
    FIFTH,
    FLAT_SIXTH,
    FOURTH,
    MAJOR_SEVENTH,
    MAJOR_THIRD,
    MINOR_SEVENTH,
    MINOR_THIRD,
    ROOT,
    SECOND,
    tonic_chord,
)
from replication.theory.keys import signature_notes
from replication.theory.slices import slices_of

_FINALS = {"aeolian": 3, "dorian": 2, "phrygian": 4, "mixolydian": 1}
"""The modes without a leading tone, and their finals in fifths above the signature's major key.

Where neither the notes nor the signature decide between two modes, the earlier is taken.
"""


class ChurchMode(NamedTuple):
    """A mode's seven notes, and the key that has its final and its third."""

    notes: frozenset[int]
    key: Key


def church_mode(score: Score) -> ChurchMode | None:
    """The mode that the file names or the notes show."""
    return _named(score) or _shown(score)


def key_name(key: Key, modal_notes: frozenset[int]) -> str:
    """Such as `D minor`, or `D Dorian` if the piece has the notes of a church mode."""
    if not modal_notes:
        return str(key)
    major_tonic = min(modal_notes) - FOURTH
    mode = next(name for name, fifths in _FINALS.items() if major_tonic + fifths == key.tonic)
    return f"{note_name(key.tonic)} {mode.title()}"


def signed_key(score: Score) -> Key | None:
    """The major or minor key of the signature, if the piece opens and closes on its tonic."""
    parts = [_names(voice) for voice in score.voices]
    if score.key is None or not all(parts) or score.bars[-1].key != score.key:
        return None
    opening = {part[0] for part in parts}
    keys = (Key(score.key.fifths, mode) for mode in MODES)
    at_home = (key for key in keys if opening <= set(tonic_chord(key).names))
    return next((key for key in at_home if parts[-1][-1] == key.tonic), None)


def _named(score: Score) -> ChurchMode | None:
    if score.key is None or score.church_mode not in _FINALS:
        return None
    if any(bar.key and bar.key.fifths != score.key.fifths for bar in score.bars):
        return None
    return _mode(score.key.fifths + _FINALS[score.church_mode], score.key)


def _shown(score: Score) -> ChurchMode | None:
    """The mode of a tune that has a whole tone below its final, and never the leading tone.

    Many such tunes are set in a minor key. So the tune must close by that step, or else no other
    voice may have the leading tone either. Under a Dorian or Phrygian signature, a piece with no
    leading tone in any voice need not have the whole tone in its tune.
    """
    parts = [_names(voice) for voice in score.voices]
    tune, bass = parts[0], parts[-1]
    if not (tune and bass):
        return None
    final = bass[-1]
    subtonic, leading_tone = final + MINOR_SEVENTH, final + MAJOR_SEVENTH
    if leading_tone in tune or _is_ruled_out(final, score.key):
        return None
    counts = Counter(name for part in parts for name in part)
    signatures = [Key(final - fifths) for fifths in _FINALS.values()]
    written = score.key.fifths if score.key else None
    # Where the notes leave the mode open, the written signature decides.
    signature = max(
        signatures,
        key=lambda key: (sum(counts[n] for n in signature_notes(key)), key.fifths == written),
    )
    mode = _mode(final, signature)
    opening, triad = {part[0] for part in parts if part}, set(tonic_chord(mode.key).names)
    # An upbeat may be the dominant to which a half close returns.
    is_framed = bass[0] == final and {*opening, tune[-1]} <= triad and not score.bars[0].offset
    if tune[-1] != final and not is_framed:
        return None
    # No minor key has only the notes of a Dorian or Phrygian signature.
    is_dorian_or_phrygian = final - signature.fifths in (_FINALS["dorian"], _FINALS["phrygian"])
    is_distinct = is_dorian_or_phrygian or (is_framed and mode.key.mode == "major")
    is_signed = is_distinct and written == signature.fifths and leading_tone not in counts
    if not is_signed and (subtonic not in tune or _lacks_only_sharps(score, final)):
        return None
    # A half close or an interrupted cadence also ends off the tonic, but the piece began on that.
    opens_at_home = tune[0] == final or opening <= triad
    closes_modally = tune[-2:-1] == [subtonic] or leading_tone not in counts
    is_phrygian = final - signature.fifths == _FINALS["phrygian"]
    is_picardy = is_framed and final + MINOR_THIRD in opening
    ends_major = final + MAJOR_THIRD in {part[-1] for part in parts if part}
    is_half_close = is_phrygian and ends_major and not is_picardy
    return mode if opens_at_home and closes_modally and not is_half_close else None


def _lacks_only_sharps(score: Score, final: int) -> bool:
    """Whether the whole tone below the final is better taken for a leading tone left unraised.

    So it is if the tune has it only over dominant chords and rises from it to the final, or the
    last cadence is a tonal one, or the tune has it once and the rest raise it.
    """
    subtonic = final + MINOR_SEVENTH
    dominant = {subtonic, final + FIFTH, final + SECOND, final + FOURTH}
    slices = slices_of([voice.notes for voice in score.voices])
    sounds = [[note.pitch.fifths for note in notes if note.pitch] for _, notes in slices]
    names = {name for sound in sounds for name in sound}
    if final + MINOR_THIRD not in names:
        return False
    tune = _names(score.voices[0])
    if final + MAJOR_SEVENTH in names:
        return tune.count(subtonic) == 1
    if _closes_tonally(sounds, final):
        return True
    in_tune = (sound for sound in sounds if sound[:1] == [subtonic])
    is_dominant = all(final + FIFTH in sound and dominant.issuperset(sound) for sound in in_tune)
    return is_dominant and (subtonic, final) in pairwise(tune)


def _closes_tonally(sounds: Sequence[list[int]], final: int) -> bool:
    """Whether the last dominant has a seventh or a cadential six-four, or follows ii°."""
    by_bass = groupby(filter(None, sounds), key=lambda sound: sound[-1])
    struck = [next(group) for _, group in by_bass]
    if len(struck) < 3 or struck[-2][-1] != final + FIFTH:
        return False
    before, degrees = ({name - final for name in sound} for sound in struck[-3:-1])
    is_six_four = degrees == {ROOT, MINOR_THIRD, FIFTH}
    return is_six_four or degrees >= {MINOR_SEVENTH, FOURTH} or before >= {SECOND, FLAT_SIXTH}


def _is_ruled_out(final: int, written: Key | None) -> bool:
    """Whether the file's key speaks against a mode on this final. Its "major" may be a default."""
    if written is None:
        return False
    has_other_tonic = written.mode == "minor" and written.tonic != final
    return has_other_tonic or final + MAJOR_SEVENTH in signature_notes(written)


def _names(voice: Voice) -> list[int]:
    """The names of a voice's notes, with a repeated note counted once."""
    return [name for name, _ in groupby(note.pitch.fifths for note in voice.notes if note.pitch)]


def _mode(final: int, signature: Key) -> ChurchMode:
    notes = frozenset(signature_notes(signature))
    return ChurchMode(notes, Key.on(final, "minor" if final + MINOR_THIRD in notes else "major"))
