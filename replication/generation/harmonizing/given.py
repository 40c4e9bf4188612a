"""What is kept of a user's score, in which key, and what the user is to be told of that."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from replication.analysis.keys import keys_by_signature
from replication.errors import ReplicationError, unknown
from replication.generation.harmonizing.parts import (
    find_parts,
    implied_bass,
    is_figured,
    pitched,
    with_words_and_fermatas,
)
from replication.score.model import RANGES, SATB, Bar, Credit, Note, Score, Voice
from replication.score.pitch import Interval, Key
from replication.score.repeats import play_repeats
from replication.score.ties import without_loose_ties
from replication.theory.symbol_chords import WrittenChord
from replication.theory.voice_leading import ALTO, BASS, SOPRANO
from replication.theory.written import written_harmony

MAX_QUARTERS = 20_000
"""The longest tune that is harmonised."""

_TUNES = range(RANGES[ALTO][0], RANGES[SOPRANO][-1] + 8)
"""The notes that a tune may have."""

_UNFINISHED = 0.25
"""A voice that is silent in this share of the bars, or in the last, is left for us to finish."""

_SETTING = re.compile(r"(?m)(^|[.;] +|\band )(Setting|Harmony|Harmoni[sz]ation|Arrangement):")
"""How hymn books credit the lower voices, as in `Music and Setting: ...`."""


@dataclass(frozen=True, kw_only=True)
class Keeping:
    """What the user asks to have kept."""

    voices: Collection[int] | None = None
    """None leaves the choice to the file."""
    bars: str | None = None
    """The only bars to rewrite, as in `5-6,9`."""
    symbols: bool = True
    """Whether to obey the file's chord symbols, numerals and figures."""

    def __post_init__(self) -> None:
        if self.bars == "":
            raise ReplicationError("--bars is empty: name bars, as 5-6 or 1,9-12 would")


class Given(NamedTuple):
    """All that a harmonisation starts from."""

    score: Score
    """Four voices with the notes and rests that are kept. The gaps are to be filled."""
    lead: Score
    """The voice whose phrases, words and rests the others follow, with the key in each bar."""
    chords: Sequence[WrittenChord]
    remarks: list[str]
    """What was assumed, changed or dropped."""
    former: Sequence[Voice] = ()
    """The four voices as they were, if some of their bars are to be rewritten."""
    redone: Collection[int] = ()
    """The indices of those bars."""


def parse_voices(names: Collection[str]) -> set[int]:
    """From `soprano` and the like, or their first letters, or `none`."""
    voices = set()
    for name in (name.strip().lower() for name in names):
        places = [place for place, voice in enumerate(SATB) if name in (voice, voice[0])]
        if not places and name != "none":
            raise unknown("voice", name, [*SATB, "none"])
        voices.update(places)
    return voices


def find_given(score: Score, stated: Key | None = None, keeping: Keeping | None = None) -> Given:
    keeping = keeping or Keeping()
    is_implied = not any(map(pitched, score.voices))
    if is_implied:
        # An exercise may have only numerals or chord symbols. Their basses give it a rhythm.
        bass = implied_bass(score, stated) if keeping.symbols and not keeping.voices else None
        if bass is None:
            raise ReplicationError("has no notes to harmonise")
        score, keeping = bass, replace(keeping, voices=())
    if score.quarters(score.bars[-1].end) > MAX_QUARTERS:
        raise ReplicationError(f"longer than the limit of {MAX_QUARTERS:,} quarter notes")
    by_signature = keys_by_signature(play_repeats(score), stated)
    # Nothing is sung under any other signature, so any key will do there.
    keys = [by_signature.get(bar.key) or Key(0, "major") for bar in score.bars]
    remarks = _key_remarks(score, by_signature, is_stated=stated is not None)
    if score.symbols and not keeping.symbols:
        remarks.append("the chord symbols, numerals and figures are ignored, and are not printed")
        score = replace(score, symbols=())
    harmony = written_harmony(score, keys)
    lone = min(keeping.voices) if keeping.voices and len(keeping.voices) == 1 else None
    parts, others = find_parts(score, lone=lone)
    redone = _bars_named(keeping.bars, score.bars) if keeping.bars else set()
    kept, lead = _kept(score, parts, others, keeping, redone, remarks, is_implied=is_implied)
    if not redone and any(pitched(voice) and not kept[place] for place, voice in parts.items()):
        score = replace(score, credits=tuple(map(_as_former, score.credits)))
    programs = {place: voice.program for place, voice in parts.items()}
    voices = tuple(
        Voice(name, tuple(kept.get(place, ())), program=programs.get(place))
        for place, name in enumerate(SATB)
    )
    in_keys = tuple(bar._replace(key=key) for bar, key in zip(score.bars, keys, strict=True))
    return Given(
        _signed(replace(score, voices=voices), keys[0]),
        replace(score, voices=(lead,), bars=in_keys),
        [chord for chord in harmony.chords if chord.names],
        [*remarks, *harmony.remarks],
        former=list(parts.values()) if redone else (),
        redone=redone,
    )


def _as_former(credit: Credit) -> Credit:
    """The new voices must not pass for the work of whoever wrote those that they replace."""
    text = _SETTING.sub(r"\1Original \2:", credit.text)
    if credit.role == "arranger":
        return Credit("", text if text != credit.text else f"Original Setting: {text}")
    return credit._replace(text=text)


def _kept(
    score: Score,
    parts: dict[int, Voice],
    others: Sequence[Voice],
    keeping: Keeping,
    redone: Collection[int],
    remarks: list[str],
    *,
    is_implied: bool,
) -> tuple[dict[int, Sequence[Note]], Voice]:
    """The notes that each voice keeps, and the leading voice. An implied bass is not the user's."""
    written = {place: voice for place, voice in parts.items() if pitched(voice)}
    if not written:
        raise ReplicationError("has no notes in the choir's staves")
    unfinished = _unfinished(parts, score) if len(parts) == len(SATB) else set()
    voices = _voices_to_keep(written, keeping, score, is_whole=not any(map(pitched, others)))
    if unfinished and keeping.voices is None and not keeping.bars:
        voices = set(written)
    if len(voices) == 1 and not keeping.bars and not unfinished:
        (place,) = voices
        written[place] = _in_range(written[place], place, score, remarks)
    first = min(written, key=lambda place: (place in unfinished, place))
    written[first] = with_words_and_fermatas(written[first], score)
    rewritten = redone or range(len(score.bars))
    if keeping.bars and len(parts) < len(SATB):
        raise ReplicationError("--bars needs a file in four parts")

    kept: dict[int, Sequence[Note]] = {}
    for place, voice in (parts | written).items():
        notes = voice.notes if place in voices else _outside(rewritten, voice.notes, score)
        # The rests of a voice that the user asks to keep are music, however many they are.
        gaps = rewritten if place in unfinished and keeping.voices is None else ()
        kept[place] = [n for n in notes if n.pitch or score.bar_index(n.onset) not in gaps]
    dropped = [v for place, v in written.items() if place not in voices and not keeping.bars]
    names = [voice.name for voice in [*dropped, *others] if pitched(voice)]
    if names and not is_implied:
        advice = "; --keep keeps voices" if dropped else ""
        remarks.append(f"these voices are dropped: {', '.join(names)}{advice}")
    if keeping.voices is None and voices != {SOPRANO}:
        names = [SATB[place] for place in sorted(voices)]
        remarks.append(f"what is written is kept as the {', '.join(names)}; --keep says otherwise")
    if unfinished and not keeping.bars and (empty := _empty_bars(written.values(), score)):
        remarks.append(f"no voice gives these bars a rhythm, so they rest: {', '.join(empty)}")
    leaders = [written[first], *(written.values() if first in unfinished or keeping.bars else ())]
    return kept, _lead(leaders, score)


def _voices_to_keep(
    written: Mapping[int, Voice], keeping: Keeping, score: Score, *, is_whole: bool
) -> set[int]:
    """Unless the user says, the top voice, and a bass that has figures or is the only other."""
    if keeping.voices is not None:
        for place in set(keeping.voices) - set(written):
            raise ReplicationError(f"has no {SATB[place]} to keep")
        return set(keeping.voices)
    is_outer_pair = is_whole and len(written) == 2
    return {min(written), *({BASS} & set(written) if is_figured(score) or is_outer_pair else ())}


def _unfinished(parts: Mapping[int, Voice], score: Score) -> set[int]:
    bars = {
        place: {score.bar_index(note.onset) for note in pitched(voice)}
        for place, voice in parts.items()
    }
    sung = set().union(*bars.values())
    return {
        place
        for place, own in bars.items()
        if len(sung - own) >= _UNFINISHED * len(sung) or max(sung) not in own
    }


def _empty_bars(voices: Iterable[Voice], score: Score) -> list[str]:
    sung = {score.bar_index(note.onset) for voice in voices for note in pitched(voice)}
    return [bar.number for index, bar in enumerate(score.bars) if index not in sung]


def _lead(voices: Sequence[Voice], score: Score) -> Voice:
    """In each bar, the first of these voices that sings there."""
    notes: list[Note] = []
    for bar in zip(*map(score.notes_by_bar, voices), strict=True):
        notes += next((own for own in bar if any(note.pitch for note in own)), bar[0])
    return replace(voices[0], notes=without_loose_ties(notes))


def _bars_named(text: str, bars: Sequence[Bar]) -> set[int]:
    """The indices of the bars that a text such as `5-6,9` names. Bar `4a` belongs to bar 4."""
    numbers: list[int] = []
    for bar in bars:
        digits = re.match("[0-9]{1,9}", bar.number)
        numbers.append(int(digits[0]) if digits else numbers[-1] if numbers else 0)
    named = set()
    for span in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", span)
        if match is None or int(match[1]) > int(match[2] or match[1]):
            raise ReplicationError(f"{text!r} does not name bars, as 5-6 or 1,9-12 would")
        first, last = int(match[1]), int(match[2] or match[1])
        for number in {first, last} - set(numbers):
            raise ReplicationError(
                f"has no bar {number}: they go from {numbers[0]} to {max(numbers)}"
            )
        named |= {index for index, number in enumerate(numbers) if first <= number <= last}
    return named


def _outside(bars: Collection[int], notes: Sequence[Note], score: Score) -> Iterator[Note]:
    """The notes outside some bars. One that is tied into them or out of them stays whole."""
    sound: list[Note] = []
    for note in without_loose_ties(notes):
        sound.append(note)
        if not note.tied:
            if any(score.bar_index(each.onset) not in bars for each in sound):
                yield from sound
            sound = []


def _key_remarks(score: Score, keys: Mapping[Key | None, Key], *, is_stated: bool) -> list[str]:
    """A remark for the user on each key that the file does not give."""
    firsts: dict[Key | None, Bar] = {}
    for bar in score.bars:
        firsts.setdefault(bar.key, bar)
    return [
        f"from bar {bar.number} the key is taken to be {keys[signature]}"
        if bar.onset
        else f"the key is taken to be {keys[signature]}; --key gives another"
        for signature, bar in firsts.items()
        if keys.get(signature, signature) != signature and (bar.onset or not is_stated)
    ]


def _signed(score: Score, key: Key) -> Score:
    """The score under the key's signature, if it has none or only that of a MIDI file."""
    if score.key and not score.transcribed:
        return score
    bars = (bar._replace(key=key) if bar.key == score.key else bar for bar in score.bars)
    return replace(score, bars=tuple(bars))


def _in_range(voice: Voice, place: int, score: Score, remarks: list[str]) -> Voice:
    """The only voice that is kept, moved by octaves if its singers could not otherwise sing it."""
    notes = pitched(voice)
    pitches = [note.pitch.midi for note in notes if note.pitch]
    low, high = min(pitches), max(pitches)

    def strain(octaves: int) -> tuple[bool, int]:
        outside = sum(midi + 12 * octaves not in RANGES[place] for midi in pitches)
        is_comfortable = octaves == 0 and outside <= len(pitches) // (8 if place == SOPRANO else 2)
        return not is_comfortable, outside

    room = _TUNES if place == SOPRANO else range(128)
    possible = [n for n in range(-8, 9) if low + 12 * n in room and high + 12 * n in room]
    if not possible:
        lowest, highest = (
            f"{note.pitch} in bar {score.bars[score.bar_index(note.onset)].number}"
            for note in (notes[pitches.index(low)], notes[pitches.index(high)])
        )
        raise ReplicationError(f"the top voice goes from {lowest} to {highest}: too wide to sing")
    octaves = min(sorted(possible, key=abs), key=strain)
    if octaves:
        distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
        way = "up" if octaves > 0 else "down"
        remarks.append(f"the tune is moved {way} {distance}, into the {SATB[place]}'s range")
    interval = Interval(0, 12 * octaves)
    moved = (n._replace(pitch=n.pitch and n.pitch.transposed(interval)) for n in voice.notes)
    return replace(voice, notes=tuple(moved))
