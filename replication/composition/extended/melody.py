"""Finding the tune in a user's score, with its key and a register that leaves room below it."""

from dataclasses import replace
from typing import NamedTuple

from replication.composition.extended.part_writing import RANGES
from replication.composition.request import HARMONIZING_TEMPERATURE
from replication.datasets.extended.chords import pitch_class
from replication.datasets.extended.reduction import ALTO, SOPRANO
from replication.datasets.keys import as_spelled, resolve_key
from replication.errors import ReplicationError
from replication.score.lines import height
from replication.score.model import SATB, Note, Score, Voice
from replication.score.pitch import Interval, Key
from replication.score.repeats import play_repeats
from replication.score.texture import four_parts
from replication.score.transposition import transpose

MAX_QUARTERS = 20_000
"""The longest tune that is harmonised."""

_STRAY = 0.2
"""A voice that sounds for less than this share of the busiest one is no tune."""

_HIGHEST = RANGES[SOPRANO][-1] + 7
_LOWEST = RANGES[ALTO][0]


class Melody(NamedTuple):
    """A tune to harmonise."""

    score: Score
    """With that one voice."""
    key: Key
    remarks: list[str]
    """What was assumed or changed, for the user to be told."""
    seed: int = 1
    temperature: float = HARMONIZING_TEMPERATURE


def find_melody(score: Score, stated: Key | None = None) -> Melody:
    """The top voice, moved by octaves if a soprano could not otherwise sing it."""
    if not any(map(_pitched, score.voices)):
        raise ReplicationError("has no notes to harmonise")
    voice = _top_voice(score)
    if score.quarters(score.bars[-1].end) > MAX_QUARTERS:
        raise ReplicationError(f"longer than the limit of {MAX_QUARTERS:,} quarter notes")
    key, remarks = (as_spelled(stated, score), []) if stated else _key(score, voice)
    tune = _signed(replace(score, voices=(voice,)), key)
    play_repeats(tune)  # Repeats that MIDI could not play are refused now, and not after the work.
    if octaves := _octaves_to_move(tune):
        tune = transpose(tune, Interval(0, 12 * octaves))
        distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
        way = "up" if octaves > 0 else "down"
        remarks.append(f"the tune is moved {way} {distance}, into the soprano's range")
    return Melody(tune, key, remarks)


def _top_voice(score: Score) -> Voice:
    """Where voices share a staff, the words and the unisons may be written in the lower one."""
    if tuple(voice.name for voice in score.voices[: len(SATB)]) == SATB:
        score = four_parts(score)
    times = [sum(note.duration for note in _pitched(voice)) for voice in score.voices]
    lines = [v for v, time in zip(score.voices, times, strict=True) if time > _STRAY * max(times)]
    # A score has its top voice on top, but a MIDI file's tracks may come in any order.
    top = max(lines, key=lambda voice: height(voice.notes)) if score.transcribed else lines[0]
    has_words = any(note.lyrics for note in top.notes)
    words = {
        note.onset: note.lyrics
        for voice in reversed(score.voices)
        if voice.staff == top.staff or not has_words
        for note in voice.notes
        if note.lyrics
    }
    notes = (
        note._replace(lyrics=words.get(note.onset, ())) if note.pitch else note
        for note in top.notes
    )
    return replace(top, notes=tuple(notes))


def _key(score: Score, voice: Voice) -> tuple[Key, list[str]]:
    """A bare tune says little of its mode, but one that closes on the relative minor is in it."""
    key, inferred = resolve_key(score)
    relative = Key(key.fifths, "minor")
    lasts = [_pitched(each)[-1] for each in score.voices if _pitched(each)]
    closing = [
        note.pitch.midi for note in lasts if note.pitch and note.end >= _pitched(voice)[-1].end
    ]
    in_one_key = score.bars[-1].key == score.key
    if key != relative and in_one_key and min(closing) % 12 == pitch_class(relative.tonic):
        key, inferred = relative, True
    return key, [f"the key is taken to be {key}; --key gives another"] * inferred


def _pitched(voice: Voice) -> list[Note]:
    return [note for note in voice.notes if note.pitch]


def _signed(tune: Score, key: Key) -> Score:
    """The signature is the user's own, unless there is none or it only came from MIDI."""
    if tune.key and not tune.transcribed:
        return tune
    bars = (bar._replace(key=key) if bar.key == tune.key else bar for bar in tune.bars)
    return replace(tune, bars=tuple(bars))


def _octaves_to_move(tune: Score) -> int:
    """None at all if the tune can be set where it lies."""
    notes = _pitched(tune.voices[0])
    keys = [note.pitch.midi for note in notes if note.pitch]
    low, high = min(keys), max(keys)

    def strain(octaves: int) -> tuple[bool, int]:
        outside = sum(key + 12 * octaves not in RANGES[SOPRANO] for key in keys)
        is_comfortable = octaves == 0 and outside <= len(keys) // 8
        return not is_comfortable, outside

    possible = [n for n in range(-8, 9) if low + 12 * n >= _LOWEST and high + 12 * n <= _HIGHEST]
    if not possible:
        lowest, highest = (
            f"{note.pitch} in bar {tune.bars[tune.bar_index(note.onset)].number}"
            for note in (notes[keys.index(low)], notes[keys.index(high)])
        )
        raise ReplicationError(f"the top voice goes from {lowest} to {highest}: too wide to sing")
    return min(sorted(possible, key=abs), key=strain)
