"""Telling the chords of a four-part score from its non-chord tones.

An exercise is marked for what its notes spell, however unlikely, so the chords come from the notes
alone. The analyser, which would take a missing third as present, gives only the local key.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

from replication.analysis.analysis import analyze
from replication.analysis.spelling import spell
from replication.checking.modes import church_mode, signed_key
from replication.score.model import Meter, Note, Score
from replication.score.performance import Performance
from replication.score.pitch import Key
from replication.score.ties import merge_ties
from replication.theory.beats import find_pulses
from replication.theory.chords import (
    DIMINISHED_SEVENTH,
    DIMINISHED_THIRD,
    FIFTH,
    FLAT_FIFTH,
    MAJOR_THIRD,
    MINOR_SECOND,
    MINOR_SEVENTH,
    ROOT,
    SECOND,
    SHAPES,
    Chord,
    Tone,
    stacked,
)
from replication.theory.phrases import phrase_ends
from replication.theory.slices import slices_of
from replication.theory.voice_leading import BASS, dissonance, is_step

GERMAN_SIXTH = (ROOT, DIMINISHED_THIRD, FLAT_FIFTH, DIMINISHED_SEVENTH)

# The cheapest reading is taken. Chords, non-chord tones and omissions cost, in arbitrary units.
_CHORD_COSTS = {
    **dict.fromkeys(SHAPES.values(), 0.6),
    SHAPES["maj"]: 0.0,
    SHAPES["min"]: 0.01,
    SHAPES["dim"]: 0.1,
    SHAPES["7"]: 0.4,
    SHAPES["maj7"]: 0.9,
    SHAPES["aug"]: 1.0,
    SHAPES["sus4"]: 1.6,
    # The Italian, German and French sixths.
    GERMAN_SIXTH[:3]: 0.6,
    GERMAN_SIXTH: 0.6,
    (ROOT, MAJOR_THIRD, FLAT_FIFTH, MINOR_SEVENTH): 0.6,
    # In four parts, a dominant ninth has its ninth in place of its fifth.
    (ROOT, MAJOR_THIRD, SECOND, MINOR_SEVENTH): 1.6,
    (ROOT, MAJOR_THIRD, MINOR_SECOND, MINOR_SEVENTH): 1.6,
}
_PASSING, _SUSPENDED, _ACCENTED, _UNEXPLAINED = 0.2, 0.5, 0.8, 3.0
_NO_FIFTH, _NO_THIRD, _SIX_FOUR = 0.45, 1.5, 0.3
_LOOK_AHEAD = 3

LONGEST_DELAY = 2
"""A suspension resolves within so many chords."""


class Sung(NamedTuple):
    """A note with its ties merged, and the tones on either side of it in its voice."""

    note: Note
    tone: Tone
    before: Tone | None
    after: Tone | None
    ahead: tuple[Tone, ...]
    """The next few tones other than this one, among which a delayed resolution would be."""

    def is_held_into(self, tick: int) -> bool:
        """Whether the voice had this note before that tick, tied or repeated."""
        return self.note.onset < tick or self.before == self.tone


class Verticality(NamedTuple):
    """What each voice sings from a change in any of them until the next. A rest is None."""

    onset: int
    voices: tuple[Sung | None, ...]
    is_joined: bool
    """Whether it follows the moment before with no fermata or jump between them."""

    @property
    def names(self) -> frozenset[int]:
        return frozenset(each.tone.fifths for each in self.voices if each)

    def struck(self) -> list[Sung]:
        return [each for each in self.voices if each and each.note.onset == self.onset]


class Harmony(NamedTuple):
    """A chord as it is struck, and the moments that decorate it."""

    moments: Sequence[Verticality]
    chord: Chord | None
    key: Key
    members: Sequence[Sequence[Sung]]
    """Each voice's notes that belong to the chord, with any that a suspension delays."""
    modal_notes: frozenset[int]
    """The seven notes of the piece's church mode, if it is in one. None is a leading tone."""
    is_on_pulse: bool
    """In a compound meter, any chord that all the voices strike counts as on a pulse."""
    starts_bar: bool
    ends_phrase: bool

    @property
    def onset(self) -> int:
        return self.moments[0].onset

    @property
    def bass(self) -> Sung | None:
        """The lowest of the main notes, which is the tenor's if that crosses the bass."""
        return min(
            reversed(self.main_notes().values()), key=lambda sung: sung.tone.midi, default=None
        )

    @property
    def inversion(self) -> int | None:
        """Which member of the chord is lowest: 0 for the root, 1 for the third, and so on."""
        bass, names = self.bass, self.chord.names if self.chord else ()
        return names.index(bass.tone.fifths) if bass and bass.tone.fifths in names else None

    def main_notes(self) -> dict[int, Sung]:
        """Each singing voice's first note in the chord, or else the note that it has instead."""
        pairs = zip(self.members, self.moments[0].voices, strict=True)
        firsts = (own[0] if own else sung for own, sung in pairs)
        return {voice: sung for voice, sung in enumerate(firsts) if sung}

    def has_true_dissonance(self) -> bool:
        """Whether a seventh is surely part of the chord, and no accident of moving voices."""
        if self.chord is None:
            return False
        names, first = self.chord.names, self.moments[0]
        is_plain = all(
            sung.tone.fifths in names for each in self.moments for sung in each.voices if sung
        )
        is_struck = len(first.struck()) > 1 and dissonance(self.chord) in {
            sung.tone.fifths for sung in first.voices if sung
        }
        return self.chord.quality in ("7", "dim7") or (is_plain and is_struck)


def find_harmonies(score: Score, stated: Key | None) -> list[Harmony]:
    """The chords of a score with four voices, each in the key `stated` or else the local key."""
    mode = None if stated else church_mode(score)
    only_key = mode.key if mode else stated
    starts, keys = ([0.0], [only_key]) if only_key else _local_keys(score)
    if not only_key and (signed := signed_key(score)):
        # The analyser ignores the signature, so one wrong accidental can mislead it. It may
        # then reach the tonic only in the last chord, too late for the cadence.
        cadence = merge_ties(score.voices[BASS].notes)[-2:][0].onset / score.resolution
        starts = [start for start in starts if start <= cadence] or starts
        keys = [*keys[: len(starts) - 1], signed]
    modal_notes = mode.notes if mode else frozenset()
    parts = [_by_onset(voice.notes) for voice in score.voices]
    harmonies = []
    pulses = find_pulses(score)
    groups = _grouped(score, _moments(score, parts), pulses)
    stops = _phrase_stops(score, pulses)
    for moments, following in zip_longest(groups, groups[1:]):
        key = keys[max(0, bisect_right(starts, moments[0].onset / score.resolution) - 1)]
        sung = [_notes_of(voice, moments, part) for voice, part in enumerate(parts)]
        chord = _cheapest_chord(moments[0].onset, sung)
        names = chord.names if chord else ()
        members = [[each for each in notes if each.tone.fifths in names] for notes in sung]
        onset = moments[0].onset
        bar = score.bar_at(onset)
        place = onset - bar.onset + bar.offset
        is_on_pulse = place % pulses[bar.meter] == 0
        if bar.meter and bar.meter.is_compound and len(moments[0].struck()) == len(parts):
            is_on_pulse = True
        goes_on = following and following[0].is_joined and any(following[0].voices)
        ends_phrase = not goes_on or following[0].onset in stops
        harmonies.append(
            Harmony(moments, chord, key, members, modal_notes, is_on_pulse, place == 0, ends_phrase)
        )
    return harmonies


def _phrase_stops(score: Score, pulses: Mapping[Meter | None, int]) -> set[int]:
    """The ends of phrases at which tune and bass both dwell. A hymn book has no fermatas."""

    def is_long(note: Note) -> bool:
        return note.duration > pulses[score.bar_at(note.onset).meter]

    tune, bass = merge_ties(score.voices[0].notes), merge_ties(score.voices[BASS].notes)
    closing = (tune[place] for place in phrase_ends(score, tune, pulses))
    return {note.end for note in closing if is_long(note)} & {n.end for n in bass if is_long(n)}


def _local_keys(score: Score) -> tuple[list[float], list[Key]]:
    # Even MIDI's notes have been given names by now, and the keys must agree with those.
    music = Performance.of(replace(score, transcribed=False))
    passages = spell(analyze(score, "chorale"), music).passages
    return [each.start for each in passages], [each.key for each in passages]


def _by_onset(written: Sequence[Note]) -> dict[int, Sung]:
    """A voice's notes by their onsets."""
    notes = merge_ties(written)
    tones = [None, *(note.pitch and Tone.of(note.pitch) for note in notes), None]
    sung = {}
    for place, note in enumerate(notes):
        before, tone, after = tones[place : place + 3]
        if tone:
            later = takewhile(bool, tones[place + 2 : place + 2 + _LOOK_AHEAD])
            ahead = tuple(each for each in later if each and each != tone)
            sung[note.onset] = Sung(note, tone, before, after, ahead)
    return sung


def _moments(score: Score, parts: Sequence[dict[int, Sung]]) -> Iterator[Verticality]:
    breaks = {note.end for voice in score.voices for note in voice.notes if note.fermata}
    # A second ending or a coda does not follow the bar that is printed before it.
    breaks |= {
        bar.end
        for bar, following in pairwise(score.bars)
        if (bar.endings and bar.times) or bar.jump_back or following.sign("coda")
    }
    for onset, notes in slices_of([merge_ties(voice.notes) for voice in score.voices]):
        voices = (
            own.get(n.onset) if n.pitch else None for own, n in zip(parts, notes, strict=True)
        )
        yield Verticality(onset, tuple(voices), onset not in breaks)


def _grouped(
    score: Score, moments: Iterator[Verticality], pulses: Mapping[Meter | None, int]
) -> list[list[Verticality]]:
    """The moments, with a new group wherever a chord may begin."""
    groups: list[list[Verticality]] = []
    for moment in moments:
        bar = score.bars[score.bar_index(moment.onset)]
        place, pulse = moment.onset - bar.onset + bar.offset, pulses[bar.meter]
        if groups and moment.is_joined and _decorates(moment, groups[-1], place, pulse):
            groups[-1].append(moment)
        else:
            groups.append([moment])
    return groups


def _decorates(moment: Verticality, group: Sequence[Verticality], place: int, pulse: int) -> bool:
    """Whether a moment, `place` ticks into its bar, goes on with the chord of a group."""
    struck = moment.struck()
    if [*map(bool, moment.voices)] != [*map(bool, group[0].voices)]:
        return False
    if place % pulse == 0:
        # Under slow chords, a passing note may last a whole pulse.
        return (
            place > 0
            and len(struck) < 3
            and all(map(_passes, struck))
            and len(group[0].struck()) == 4
            and not is_triad(moment.names)
            and all((each.onset - moment.onset) % pulse == 0 for each in group)
        )
    if len(struck) > 2:
        # A voice that only repeats its note, for a new syllable, changes no chord.
        moved = [each for each in struck if each.tone != each.before]
        if len(moved) in (1, 2):
            return all(_passes(each) or _anticipates(each) for each in moved)
        return len(struck) == 3 and all(map(_passes, struck))
    # Two voices that move off the beat make a new chord if either leaps out of the old one.
    present = {each.tone.fifths for old in group for each in old.voices if each}
    return len(struck) < 2 or all(
        _is_ornament(each) or each.tone.fifths in present for each in struck
    )


@cache
def is_triad(names: frozenset[int]) -> bool:
    return len(names) == 3 and is_chord(names) and stacked(names).quality != "other"


@cache
def _root(names: frozenset[int]) -> int:
    return stacked(names).root


def steps(first: Tone | None, second: Tone | None) -> bool:
    """Whether a voice moves by step. None is a rest."""
    return bool(first and second and is_step(first, second))


def _passes(sung: Sung) -> bool:
    """Whether a note comes and goes by step, as passing and neighbour notes do."""
    return steps(sung.before, sung.tone) and steps(sung.tone, sung.after)


def _anticipates(sung: Sung) -> bool:
    return steps(sung.before, sung.tone) and sung.tone == sung.after


def _is_ornament(sung: Sung) -> bool:
    """Whether a note off the beat may be a passing or escape tone, appoggiatura or anticipation."""
    return steps(sung.before, sung.tone) or steps(sung.tone, sung.after) or sung.tone == sung.after


def _notes_of(voice: int, moments: Sequence[Verticality], part: dict[int, Sung]) -> list[Sung]:
    """A voice's notes in these moments, and the next if it steps there over a bass that stays."""
    notes = list(dict.fromkeys(sung for moment in moments if (sung := moment.voices[voice])))
    bass = moments[-1].voices[BASS]
    names = moments[-1].names
    # A six-four is a chord of its own. With its fourth as a suspension it would be read as iii6.
    if bass is None or (is_triad(names) and _root(names) + FIFTH == bass.tone.fifths):
        return notes
    if len(notes) == 1 and steps(notes[0].tone, notes[0].after):
        following = part[notes[0].note.end]
        others = [each for each in moments[-1].voices if each and each is not notes[0]]
        is_held = sum(each.note.end > following.note.onset for each in others) >= 2
        is_suspended = notes[0].is_held_into(moments[0].onset)
        stays = bass.after is not None and bass.after.fifths == bass.tone.fifths
        falls_to_third = (
            following.tone < notes[0].tone and notes[0].tone.fifths == bass.tone.fifths - 1
        )
        # Between two chords that share tied notes, the first is no ornament of the second.
        is_bass_still = stays or bass.note.end > following.note.onset
        is_delay = (is_suspended or not is_chord(names)) and (is_bass_still or voice == BASS)
        if (is_held and is_delay) or (is_suspended and stays and falls_to_third):
            notes.append(following)
    return notes


def _cheapest_chord(onset: int, sung: Sequence[Sequence[Sung]]) -> Chord | None:
    """The chord that explains the notes best, if at least three voices sing."""
    if sum(map(bool, sung)) < 3:
        return None
    chords = _chords_among(frozenset(each.tone.fifths for notes in sung for each in notes))
    return min(chords, key=lambda chord: _cost(chord, onset, sung))


@cache
def is_chord(names: frozenset[int]) -> bool:
    """Whether these notes are a triad, seventh or augmented sixth, which may lack its fifth."""
    return any(
        names <= set(chord.names) and chord.names[1] in names and _CHORD_COSTS[chord.shape] <= 1
        for chord in _chords_among(names)
    )


@cache
def _chords_among(names: frozenset[int]) -> list[Chord]:
    """The chords that these notes could spell. Only a plain one may lack its third or fifth."""
    chords = []
    for root in sorted(names):
        for shape in _CHORD_COSTS:
            absent = {member for member in shape if root + member not in names}
            is_plain = _CHORD_COSTS[shape] < 0.5 and shape != SHAPES["dim"]
            if absent <= ({FIFTH, shape[1]} if is_plain else {FIFTH}):
                chords.append(Chord(root, shape))
    return chords


def _cost(chord: Chord, onset: int, sung: Sequence[Sequence[Sung]]) -> float:
    """The cost of reading these notes as this chord."""
    names = chord.names
    cost, present = _CHORD_COSTS[chord.shape], set()
    # A triad turns into a seventh chord only if its fifth then behaves as a seventh.
    is_root_late = len(names) == 4 and all(n[0].tone.fifths != chord.root for n in sung if n)
    for voice, notes in enumerate(sung):
        own = [each.tone.fifths for each in notes if each.tone.fifths in names]
        present.update(own)
        if notes and not own:
            cost += _ACCENTED * 2 if all(map(_passes, notes)) else _UNEXPLAINED
            continue
        cost += sum(
            _non_chord_tone_cost(each, onset) for each in notes if each.tone.fifths not in names
        )
        if is_root_late and own[-1:] == [names[3]] and not _may_resolve(notes[-1]):
            cost += _UNEXPLAINED
        if voice == BASS and own[:1] == [chord.root + FIFTH]:
            cost += _SIX_FOUR
    return cost + _NO_THIRD * (names[1] not in present) + _NO_FIFTH * (names[2] not in present)


def _may_resolve(sung: Sung) -> bool:
    """Whether a note stays or falls by step."""
    return sung.after is None or 0 <= sung.tone.midi - sung.after.midi <= 2


def _non_chord_tone_cost(sung: Sung, onset: int) -> float:
    """The cost of a non-chord tone, in a chord that begins at `onset`."""
    if sung.note.onset > onset:
        return _PASSING if _passes(sung) else _SUSPENDED if _is_ornament(sung) else _UNEXPLAINED
    if sung.is_held_into(onset):
        return _SUSPENDED
    return _ACCENTED if steps(sung.tone, sung.after) else _UNEXPLAINED
