"""The frozen records that a score is made of. Times are whole ticks; see `Score.resolution`."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from replication.errors import ReplicationError
from replication.score.pitch import Key, Pitch
from replication.score.symbols import Symbol

QUARTER = 192
"""Ticks in a quarter note, as in Table 1 of Lichtenwalter et al. (2009)."""

MAX_BARS = 20_000
MAX_NOTES = 500_000
"""The limits on a piece as it is played."""

UNMARKED_TEMPO = 76.0
"""Quarter notes a minute until a score says otherwise."""

SATB = ("soprano", "alto", "tenor", "bass")

RANGES = (range(57, 82), range(53, 75), range(48, 70), range(36, 65))
"""The MIDI pitches of each voice in Bach's chorales, after Fang et al. (2020)."""

DYNAMICS = ("pppp", "ppp", "pp", "p", "mp", "mf", "f", "ff", "fff", "ffff", "fp", "fz", "sf", "sfz")
HAIRPINS = ("crescendo", "diminuendo")
ARTICULATIONS = ("accent", "strong-accent", "staccato", "tenuto", "breath-mark", "caesura")
EXPRESSIONS = (*DYNAMICS, *HAIRPINS, "wedge-stop", "slur-stop", "slur-start", *ARTICULATIONS)
"""What a note may be marked with. A hairpin runs to the end of the next note with `wedge-stop`."""

SignKind = Literal["segno", "coda", "to-coda", "fine", "da-capo", "dal-segno"]


class Sign(NamedTuple):
    """A jump, a Fine, or the segno or coda that a jump leads to."""

    kind: SignKind
    name: str = ""
    """A jump and its target share a name, where a piece has several."""
    passes: tuple[int, ...] = ()
    """The times through its bar on which the sign is obeyed, if the score states them."""
    with_repeats: bool = False
    """Whether the repeats are taken again after this jump."""
    lacks: str = ""
    """`Fine` or `coda`, if the jump's words name one that the score does not have."""

    @property
    def is_target(self) -> bool:
        """A target stands at the start of its bar, and any other sign at the end."""
        return self.kind in {"segno", "coda"}

    @property
    def jumps_back(self) -> bool:
        return self.kind in {"da-capo", "dal-segno"}


class Meter(NamedTuple):
    beats: int
    beat_type: int

    def bar_length(self, resolution: int = QUARTER) -> int:
        return 4 * resolution * self.beats // self.beat_type

    @property
    def is_compound(self) -> bool:
        """Whether its eighths, or shorter notes, go in threes: 3/8, 6/8 and 6/16, but not 6/4."""
        return self.beat_type >= 8 and self.beats % 3 == 0

    @property
    def beat(self) -> Fraction:
        """The length of the beat in quarter notes. A compound meter has a dotted beat."""
        return Fraction(12 if self.is_compound else 4, self.beat_type)

    def __str__(self) -> str:
        return f"{self.beats}/{self.beat_type}"


def parse_pickup(text: str) -> Fraction:
    """Read a length in quarter notes, such as `1`, `0.5`, `0,5` or `1/2`."""
    if not re.fullmatch(r"[0-9]{0,2}[.,]?[0-9]{1,9}|[0-9]{1,2}/[1-9][0-9]?", text):
        raise ReplicationError(f"the pickup {text!r} is not a number of quarter notes")
    return Fraction(text.replace(",", "."))


class Syllable(NamedTuple):
    """The text that one verse sings to a note."""

    verse: str
    text: str
    place: str = "single"
    """The syllable's place in its word: `single`, `begin`, `middle` or `end`."""
    extended: bool = False

    @property
    def joins_before(self) -> bool:
        """Whether its word began on an earlier syllable."""
        return self.place in {"middle", "end"}

    @property
    def joins_after(self) -> bool:
        """Whether its word goes on to a later syllable."""
        return self.place in {"begin", "middle"}


PLACES_IN_WORD = {
    (False, False): "single",
    (False, True): "begin",
    (True, True): "middle",
    (True, False): "end",
}
"""A syllable's place in its word, by whether it joins the one before and the one after."""


class Credit(NamedTuple):
    """Words at the head of a score, other than its title."""

    role: str
    """Such as `composer`, `lyricist`, `rights` or `subtitle`. It is empty if the file is silent."""
    text: str


class Tempo(NamedTuple):
    onset: int
    quarters_a_minute: float


class Note(NamedTuple):
    """A written note, or a rest if `pitch` is None. `tied` holds it over into the next note."""

    onset: int
    duration: int
    pitch: Pitch | None
    tied: bool = False
    fermata: bool = False
    written: bool = True
    """Whether the file has it. A rest that only fills a gap in its voice is not written."""
    lyrics: tuple[Syllable, ...] = ()
    passes: tuple[int, ...] = ()
    """The times through its bar on which the note sounds, if it does not sound every time."""
    expressions: tuple[str, ...] = ()
    """Its dynamics, slurs and articulations, from `EXPRESSIONS` and in that order."""

    @property
    def end(self) -> int:
        return self.onset + self.duration

    @property
    def dynamics(self) -> list[str]:
        """Its dynamics and ends of hairpins, which hold for all the voices on its staff."""
        return [name for name in self.expressions if name in (*DYNAMICS, *HAIRPINS, "wedge-stop")]

    def marked(self, *names: str) -> "Note":
        """Return the same note with these expressions too."""
        ordered = sorted({*self.expressions, *names}, key=EXPRESSIONS.index)
        return self._replace(expressions=tuple(ordered))

    def at(self, onset: int, duration: int) -> "Note":
        """Return the same note at another time."""
        return Note(onset, duration, *self[2:])


class Bar(NamedTuple):
    """The time between two bar lines, which may be less than the meter holds.

    `offset` is where it starts within a full bar: above zero for a pickup and for the second
    half of a bar split at a sign. `number` is a label, and need not be unique.
    """

    number: str
    onset: int
    duration: int
    meter: Meter | None
    key: Key | None = None
    offset: int = 0
    opens_repeat: bool = False
    times: int = 0
    """How often the passage is played if a repeat sign closes this bar; otherwise 0."""
    endings: tuple[int, ...] = ()
    """The passes on which the bar is played, if it stands under an ending bracket."""
    signs: tuple[Sign, ...] = ()
    repeats_after_jump: bool = False
    """Whether the repeat that closes this bar is taken again after a D.C. or D.S."""

    def sign(self, kind: SignKind) -> Sign | None:
        """Return the bar's sign of this kind, if it has one."""
        return next((sign for sign in self.signs if sign.kind == kind), None)

    @property
    def jump_back(self) -> Sign | None:
        """The D.C. or D.S. at the end of the bar, if it has one."""
        return self.sign("dal-segno") or self.sign("da-capo")

    @property
    def end(self) -> int:
        return self.onset + self.duration

    def between(self, start: int, end: int) -> "Bar":
        """Return a part of the bar, with the repeat signs of any bar line that it keeps."""
        return self._replace(
            onset=start,
            duration=end - start,
            offset=self.offset + start - self.onset,
            opens_repeat=self.opens_repeat and start == self.onset,
            times=self.times if end == self.end else 0,
            repeats_after_jump=self.repeats_after_jump and end == self.end,
        )

    def place_of(self, tick: int) -> int:
        """Return how many ticks into a full bar a moment lies."""
        return tick - self.onset + self.offset

    def beat_at(self, tick: int, resolution: int) -> tuple[int, int]:
        """Which quarter note, or beat of a compound meter, holds a tick, and how far into it."""
        length = resolution
        if self.meter and self.meter.is_compound:
            length = math.ceil(self.meter.beat * resolution)
        return divmod(self.place_of(tick), length)


def offset_after(earlier: Sequence[Bar], duration: int, full: int) -> int:
    """Return a new bar's offset. A short one is a pickup, or else may complete the bar before."""
    before = earlier[-1].offset + earlier[-1].duration if earlier else full - duration
    return before if 0 < before == full - duration else 0


@dataclass(frozen=True)
class Voice:
    """One line of music. Its notes and rests fill every bar, and none crosses a bar line."""

    name: str
    notes: tuple[Note, ...]
    staff: int = field(default=0, compare=False)
    """The staff that held the voice, counted from the top. Equality ignores it, as layout."""
    program: int | None = field(default=None, compare=False)
    """The instrument that a MIDI file chose for the voice, counted from 0."""

    def between(self, start: int, end: int) -> tuple[Note, ...]:
        """Return the notes and rests that begin from `start` until before `end`."""
        first, last = (bisect_left(self.notes, at, key=lambda n: n.onset) for at in (start, end))
        return self.notes[first:last]


@dataclass(frozen=True)
class Score:
    """Voices from the top down, and the bars that they share.

    `resolution` is the ticks in a quarter note: `QUARTER`, or the least multiple of it that
    keeps every duration exact.
    """

    title: str
    voices: tuple[Voice, ...]
    bars: tuple[Bar, ...]
    resolution: int = QUARTER
    tempos: tuple[Tempo, ...] = field(default=(), compare=False)
    symbols: tuple[Symbol, ...] = field(default=(), compare=False, kw_only=True)
    """The file's own chord symbols, Roman numerals and figured bass, in order of time."""
    transcribed: bool = field(default=False, compare=False)
    """Whether it was made from MIDI, so that its ties and spellings are not the file's own."""
    church_mode: str = field(default="", compare=False)
    """The mode that the opening signature names, such as `dorian`, if not major or minor."""
    credits: tuple[Credit, ...] = field(default=(), compare=False)
    uneven: str = field(default="", compare=False)
    """Words that name the bars whose voices disagree in length. `parse_score` refuses those."""
    dropped: tuple[str, ...] = field(default=(), compare=False)
    """The kinds of thing that the file has and the score does not, such as `grace notes`."""

    @property
    def key(self) -> Key | None:
        """The opening key."""
        return self.bars[0].key if self.bars else None

    @cached_property
    def _bar_onsets(self) -> list[int]:
        return [bar.onset for bar in self.bars]

    def bar_index(self, tick: int) -> int:
        """Return the index in `bars` of the bar that holds this moment."""
        return bisect_right(self._bar_onsets, tick) - 1

    def bar_at(self, tick: int) -> Bar:
        return self.bars[self.bar_index(tick)]

    def notes_by_bar(self, voice: Voice) -> list[list[Note]]:
        grouped: list[list[Note]] = [[] for _ in self.bars]
        for note in voice.notes:
            grouped[self.bar_index(note.onset)].append(note)
        return grouped

    def quarters(self, ticks: int) -> Fraction:
        return Fraction(ticks, self.resolution)
