"""The plan of a new piece, made before any note: its pickup, phrases, repeat, cadences and peaks.

`Planner` goes through the decisions both to learn from a chorale and to plan a piece. Lengths are
in pulses. Each array of candidate features has a value for each class of its decision.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, product, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from replication.generation.model.method import (
    CADENCE,
    CLOSE,
    PEAK,
    PHRASE,
    PICKUP,
    REPEAT,
    RETURN,
    TEXTURE,
)
from replication.generation.model.network import UNKNOWN, Examples, Rows, Values, pack, stacked
from replication.generation.model.outline import Mask, Outline, Texture, texture_of
from replication.generation.model.slots import ON_PULSE
from replication.generation.model.vocabulary import ABOVE_TONIC, CHORD_QUALITIES, CHORDS, MEMBERS
from replication.score.model import RANGES, Bar
from replication.score.pitch import Key
from replication.theory.beats import WEAK, strength
from replication.theory.keys import tonic_class
from replication.theory.voice_leading import SOPRANO

_SHORTEST, _SHORTEST_ENDING, _SHORTEST_WITH_PICKUP = 4, 6, 8
_LONGEST_HOLD = 2
"""In bars."""

_WIDEST_TUNE = 16
"""A tenth, in semitones: as much as a congregation can sing."""

# The classes of each decision.
_PICKUPS = np.arange(3)
_SHAPES = list(product(range(21), range(1, 7), range(3)))
_APPROACHES, _HOLDS, _RESTS = np.array(_SHAPES).T
_LENGTHS = _APPROACHES + _HOLDS + _RESTS
_SOURCES = np.arange(-1, 8)
_PITCHES = np.array(RANGES[SOPRANO])
_CHORDS = np.arange(CHORDS)
_RATES = np.arange(26)
_RATE_STEP = 0.04
"""A rate of the texture is so many steps."""


class PlannedPhrase(NamedTuple):
    """A phrase of the tune."""

    approach: int
    """The time from its start to its last note."""
    hold: int
    rest: int
    source: int
    """The earlier phrase whose tune it sings again, or -1."""
    repeats: bool
    """Whether a repeat sign follows it."""
    close: int
    peak: int
    """These two are the pitches of its last note and its highest."""
    cadence: int
    """Its last chord, as a class."""

    @property
    def length(self) -> int:
        return self.approach + self.hold + self.rest

    @property
    def ending(self) -> int:
        """The hold and the rest, as one feature."""
        return int(pack(self.rest, self.hold, 8))


class PiecePlan(NamedTuple):
    key: Key
    beats: int
    pickup: int
    texture: Texture
    phrases: Sequence[PlannedPhrase]


Decide = Callable[[str, int, Rows, Mask], int]
"""From a decision's name, phrase or rate number, row and allowed classes, to the class."""

_NO_PHRASE = PlannedPhrase(0, 0, 0, -1, False, 0, 0, CHORDS)


def _row(columns: Mapping[str, int], **candidates: NDArray[Any]) -> Rows:
    return Rows(
        {name: np.array([value], np.int64) for name, value in columns.items()},
        {name: feature[None].astype(np.int64) for name, feature in candidates.items()},
    )


def _near(values: NDArray[Any], to: int, limit: int) -> NDArray[Any]:
    """Each value's clipped distance from `to` as a feature, which is 0 if `to` is unknown."""
    return np.where(to > 0, (values - to).clip(-limit, limit) + limit + 1, 0)


def _bits(*flags: Values) -> NDArray[Any]:
    """Several flags as one feature, with the first as its lowest bit."""
    return np.asarray(2 ** np.arange(len(flags)) @ np.array(flags))


class Planner:
    """The decisions of a plan, in order. The last note comes first, as it sets the register."""

    def __init__(self, key: Key, beats: int, total: int, decide: Decide) -> None:
        self._key, self._left, self._decide = key, total, decide
        # Short bars are planned in pairs or fours, and long ones in halves.
        self._bar = {1: 4, 2: 4, 6: 3}.get(beats, beats)
        self._beats = beats
        self._phrases: list[PlannedPhrase] = []
        self._final = 0
        self._degrees = (_PITCHES - tonic_class(key)) % 12
        fits = (min(beats, self._bar) > _PICKUPS) & (total >= _SHORTEST_WITH_PICKUP)
        row = _row({"triple": self._bar == 3}, pickup=_PICKUPS)
        pickup = decide(PICKUP, 0, row, fits | (_PICKUPS == 0))
        self._pickup = pickup
        self._opening = self._start = -pickup % self._bar
        self._final = self._close({**self._columns(), "line": UNKNOWN}, -1)
        while self._left > 0:
            phrase = self._phrase()
            self._phrases.append(phrase)
            self._left -= phrase.length
            self._start = (self._start + phrase.length) % self._bar
        self.plan = PiecePlan(key, beats, pickup, self._texture(), self._phrases)

    def _texture(self) -> Texture:
        """Each rate is drawn knowing those before it."""
        drawn: list[int] = []
        for number in range(len(Texture._fields)):
            row = _row(
                {"rate": number, "triple": self._bar == 3},
                fine=_RATES,
                coarse=pack(number, _RATES // 3, len(_RATES)),
                **{
                    f"over_{name}": _near(_RATES + 1, steps + 1, 12) // 2
                    for name, steps in zip_longest(Texture._fields, drawn, fillvalue=-1)
                },
            )
            drawn.append(self._decide(TEXTURE, number, row, np.ones(len(_RATES), bool)))
        return Texture(*(_RATE_STEP * steps for steps in drawn))

    def _back(self, phrases: int) -> PlannedPhrase:
        return self._phrases[-phrases] if phrases <= len(self._phrases) else _NO_PHRASE

    def _beat(self, pulses: NDArray[Any] | int) -> NDArray[Any]:
        """The kind of beat so far into the phrase: 0 to 2 for its strength, and 3 for an upbeat."""
        codes = [strength(beat, 1, self._bar) for beat in range(self._bar - 1)]
        return np.asarray(np.take([*codes, 3], (self._start + pulses) % self._bar))

    def _columns(self) -> dict[str, int]:
        last = self._back(1)
        return {
            "minor": self._key.mode == "minor",
            "triple": self._bar == 3,
            "line": min(len(self._phrases), 6),
            "start": int(self._beat(0)),
            "opening": self._bar - self._opening,
            "left": min(self._left // 4, 10),
            "has_repeat": any(phrase.repeats for phrase in self._phrases),
            "after_repeat": last.repeats,
            "has_returned": any(phrase.source >= 0 for phrase in self._phrases),
            "last_approach": last.approach,
            "last_hold": last.ending,
            "earlier_hold": self._back(2).ending,
            "last_cadence": last.cadence,
        }

    def _phrase(self) -> PlannedPhrase:
        number, columns = len(self._phrases), self._columns()
        source = self._source(columns)
        if source >= 0:
            phrase = self._phrases[source]._replace(source=source)
        else:
            shape = self._shape(columns)
            approach, hold, rest = _SHAPES[shape]
            phrase = _NO_PHRASE._replace(approach=approach, hold=hold, rest=rest)
        left = self._left - phrase.length
        columns |= {"is_last": left <= 0, "left": min(max(left, 0) // 4, 10), "hold": phrase.hold}
        is_in_step = (self._start + phrase.length) % self._bar == self._opening
        repeats = False
        if left > 0 and is_in_step and not columns["has_repeat"]:
            row = _row({**columns, "length": phrase.length}, repeats=np.arange(2))
            repeats = bool(self._decide(REPEAT, number, row, np.ones(2, bool)))
        columns["repeats"] = repeats
        if source < 0:
            close = self._close(columns, number) if left > 0 else self._final
            phrase = phrase._replace(close=close, peak=self._peak(columns, phrase.approach, close))
        return phrase._replace(repeats=repeats, cadence=self._cadence(columns, phrase.close))

    def _fits(self, approach: NDArray[Any], hold: NDArray[Any], rest: NDArray[Any]) -> Mask:
        """Whether a phrase leaves room for another, or else ends the piece on a strong beat."""
        left = self._left - approach - hold - rest
        is_strong = self._beat(approach) % 3 != WEAK
        goes_on = (left >= _SHORTEST_ENDING) & (approach + hold >= _SHORTEST) & (approach > 1)
        ends = (left == 0) & (rest == 0) & is_strong
        fits: Mask = (goes_on | ends) & (hold <= _LONGEST_HOLD * self._beats)
        return fits

    def _is_spaced(self, approach: NDArray[Any], hold: NDArray[Any], rest: NDArray[Any]) -> Mask:
        """Whether a phrase ends the piece, or else puts no fermata in a third bar running."""
        now, bars = -self._pickup, [-np.inf, -np.inf]
        for phrase in self._phrases:
            now += phrase.length
            bars.append((now - phrase.rest - 1) // self._beats)
        bar = (now + approach + hold - 1) // self._beats
        is_spaced: Mask = (bar - bars[-2] > 2) | (approach + hold + rest == self._left)
        return is_spaced

    def _source(self, columns: Mapping[str, int]) -> int:
        """Which earlier phrase returns, if any. It must fall on the same beats."""
        if not self._phrases:
            return -1
        phrases = [_NO_PHRASE, *self._phrases, *[_NO_PHRASE] * len(_SOURCES)][: len(_SOURCES)]
        approach, hold, rest, source, _, close, *_ = np.array(phrases).T
        lengths = approach + hold + rest
        starts = (self._opening + np.cumsum(lengths) - lengths) % self._bar
        is_last, is_home = lengths == self._left, close == self._final
        fits = (starts == self._start) & self._fits(approach, hold, rest) & (is_home | ~is_last)
        fits &= (lengths > 0) & (source < 0)
        fits[0] = True
        follows = (self._back(1).source + 1 == _SOURCES) & (self._back(1).source >= 0)
        row = _row(
            columns,
            source=_SOURCES + 1,
            back=(len(self._phrases) - _SOURCES).clip(0, 6) * (_SOURCES >= 0),
            role=_bits(fits, follows, is_last, is_home),
        )
        allowed = fits & (self._is_spaced(approach, hold, rest) | (_SOURCES < 0))
        return int(_SOURCES[self._decide(RETURN, len(self._phrases), row, allowed)])

    def _shape(self, columns: Mapping[str, int]) -> int:
        row = _row(
            columns,
            approach=_APPROACHES,
            # The few phrases in triple time would otherwise take the lengths of common time.
            length=pack(columns["triple"], _LENGTHS, _LENGTHS.max() + 1),
            hold=pack(_HOLDS, _RESTS, 3),
            beats=pack(self._beat(_APPROACHES), self._beat(_LENGTHS), 4),
            left=(self._left - _LENGTHS).clip(-1, 25) + 1,
            like_last=_near(_LENGTHS, self._back(1).length, 2),
            like_earlier=_near(_APPROACHES, self._back(2).approach, 1),
        )
        shapes = _APPROACHES, _HOLDS, _RESTS
        allowed = self._fits(*shapes) & self._is_spaced(*shapes)
        return self._decide(PHRASE, len(self._phrases), row, allowed)

    def _pitch_features(self) -> dict[str, NDArray[Any]]:
        return {
            "pitch": _PITCHES - _PITCHES[0],
            "degree": pack(self._key.mode == "minor", self._degrees, 12),
            "over_final": _near(_PITCHES, self._final, 16),
        }

    def _in_compass(self) -> Mask:
        notes = [
            self._final,
            *(note for phrase in self._phrases for note in (phrase.close, phrase.peak)),
        ]
        return (min(notes) + _WIDEST_TUNE >= _PITCHES) & (max(notes) - _WIDEST_TUNE <= _PITCHES)

    def _close(self, columns: Mapping[str, int], number: int) -> int:
        """The last note of a phrase, or for phrase -1 that of the piece, which is the tonic."""
        closes = [phrase.close for phrase in self._phrases]
        row = _row(
            {"is_last": 1, "hold": 0, "repeats": 0, **columns, **self._register()},
            **self._pitch_features(),
            move=_near(_PITCHES, self._back(1).close, 8),
            under_peak=_near(
                _PITCHES, max((phrase.peak for phrase in self._phrases), default=0), 12
            ),
            used=(_PITCHES[:, None] == closes).sum(axis=1).clip(0, 3),
        )
        allowed = self._degrees == 0 if number < 0 else self._in_compass()
        return int(_PITCHES[self._decide(CLOSE, number, row, allowed)])

    def _register(self) -> dict[str, int]:
        highest = max((phrase.peak for phrase in self._phrases), default=0)
        notes = {"last_close": self._back(1).close, "highest": highest}
        over = {name: note - self._final if note else UNKNOWN for name, note in notes.items()}
        return {"tonic": tonic_class(self._key), "final": self._final, **over}

    def _peak(self, columns: Mapping[str, int], approach: int, close: int) -> int:
        row = _row(
            {**columns, **self._register(), "close": close - self._final},
            **self._pitch_features(),
            over_close=_near(_PITCHES, close, 13),
            move=_near(_PITCHES, self._back(1).peak, 6),
            climax=_near(_PITCHES, max((phrase.peak for phrase in self._phrases), default=0), 5),
        )
        allowed = (close <= _PITCHES) & (close + 2 * approach >= _PITCHES) & self._in_compass()
        return int(_PITCHES[self._decide(PEAK, len(self._phrases), row, allowed)])

    def _cadence(self, columns: Mapping[str, int], close: int) -> int:
        degree = (close - tonic_class(self._key)) % 12
        members, cadences = MEMBERS[:CHORDS, degree], [phrase.cadence for phrase in self._phrases]
        row = _row(
            {**columns, "close": pack(columns["minor"], degree, 12)},
            chord=pack(columns["minor"], _CHORDS, CHORDS),
            member=members,
            again=_bits(*(self._back(count).cadence == _CHORDS for count in (1, 2))),
            used=(_CHORDS[:, None] == cadences).sum(axis=1).clip(0, 3),
        )
        roots, qualities = np.divmod(_CHORDS, len(CHORD_QUALITIES))
        is_major, is_minor = (qualities == CHORD_QUALITIES.index(each) for each in ("maj", "min"))
        allowed = (members > 0) & (is_major | is_minor)
        if columns["is_last"]:
            allowed &= (roots == 0) & (is_major | bool(columns["minor"]))
        return self._decide(CADENCE, len(self._phrases), row, allowed)


def plan_of(outline: Outline, bars: Sequence[Bar]) -> PiecePlan | None:
    """The plan of a chorale, unless it changes meter or has phrases that no class describes."""
    slots, first = outline.slots, outline.slots[0]
    if not first.beats or len({(slot.beats, slot.pulse) for slot in slots}) > 1:
        return None
    repeats = {bar.end for bar in bars if bar.times}
    followers = [*(slots[phrase[0]].onset for phrase in outline.phrases[1:]), slots[-1].end]
    phrases: list[PlannedPhrase] = []
    tunes = []
    for indices, following in zip(outline.phrases, followers, strict=True):
        start, end = slots[indices[0]].onset, slots[indices[-1]].end
        last = next(slots[index].onset for index in indices if slots[index].until <= 0)
        counts = (last - start, end - last, following - end)
        if any(ticks % first.pulse for ticks in counts):
            return None
        approach, hold, rest = (ticks // first.pulse for ticks in counts)
        hold = min(hold, _HOLDS.max()) if following == slots[-1].end else hold
        pitches = outline.pitches[indices, SOPRANO]
        on_pulses = pitches[[slots[index].phase == ON_PULSE for index in indices]]
        tunes.append((approach, hold, rest, [pitch for pitch, _ in groupby(on_pulses)]))
        source = tunes.index(tunes[-1])
        phrases.append(
            PlannedPhrase(
                *(approach, hold, rest),
                source=source if source < min(len(phrases), _SOURCES.max() + 1) else -1,
                repeats=any(last < tick <= following for tick in repeats),
                close=int(pitches[-1]),
                peak=int(pitches.max()),
                cadence=int(ABOVE_TONIC[tonic_class(first.key), outline.chords[indices[-1]]]),
            )
        )
    pickup = -first.beat % first.beats
    plan = PiecePlan(first.key, first.beats, pickup, texture_of(outline), phrases)
    return plan if all(min(each.values()) >= 0 for each in _labels(plan)) else None


def _labels(plan: PiecePlan) -> list[dict[str, int]]:
    """For each phrase, the class that each decision took, or -1 if it has none for that."""

    def label(classes: Sequence[object], value: object) -> int:
        return classes.index(value) if value in classes else -1

    return [
        {
            PICKUP: label(_PICKUPS.tolist(), plan.pickup),
            RETURN: phrase.source + 1,
            PHRASE: label(_SHAPES, phrase[:3]),
            REPEAT: int(phrase.repeats),
            CLOSE: label(RANGES[SOPRANO], phrase.close),
            PEAK: label(RANGES[SOPRANO], phrase.peak),
            CADENCE: phrase.cadence,
        }
        for phrase in plan.phrases
    ]


def _decisions(plan: PiecePlan) -> list[tuple[str, Rows, int]]:
    labels, made = _labels(plan), []

    rates = [min(round(rate / _RATE_STEP), len(_RATES) - 1) for rate in plan.texture]

    def decide(name: str, number: int, row: Rows, _allowed: Mask) -> int:
        label = rates[number] if name == TEXTURE else labels[number][name]
        made.append((name, row, label))
        return label

    Planner(plan.key, plan.beats, sum(phrase.length for phrase in plan.phrases), decide)
    return made


def plan_examples(plans: Sequence[PiecePlan | None]) -> Iterator[tuple[str, Examples]]:
    """The examples of each decision, under its name."""
    found: dict[str, list[tuple[Rows, int, int]]] = {}
    for piece, plan in enumerate(plans):
        for name, row, label in _decisions(plan) if plan else ():
            found.setdefault(name, []).append((row, label, piece))
    for name, examples in found.items():
        rows, labels, pieces = zip(*examples, strict=True)
        yield name, Examples(stacked(rows), np.array(labels), np.array(pieces))
