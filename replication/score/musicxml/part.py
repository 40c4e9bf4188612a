"""Reading one part, measure by measure, with times counted from each bar line."""

import re
from dataclasses import dataclass, field

from replication.errors import ReplicationError
from replication.score.lines import Stroke
from replication.score.model import Meter, Sign, Syllable, Tempo
from replication.score.musicxml import values
from replication.score.musicxml.document import Element
from replication.score.pitch import Interval, Key, Pitch


@dataclass
class Measure:
    number: str
    meter: Meter | None = None
    key: Key | None = None
    strokes: list[Stroke] = field(default_factory=list)
    reach: int = 0
    """How far anything but a written note or rest took the cursor."""
    opens_repeat: bool = False
    times: int = 0
    endings: tuple[int, ...] = ()
    signs: set[Sign] = field(default_factory=set)
    tempos: list[Tempo] = field(default_factory=list)


class PartReader:
    """Holds what carries over from bar to bar: divisions, key, meter and transposition."""

    def __init__(self, clock: values.Clock) -> None:
        self.measures: list[Measure] = []
        self._clock = clock
        self._divisions = values.decimal("1", "divisions")
        self._lengths: dict[str | None, int] = {}
        self._meter: Meter | None = None
        self._key: Key | None = None
        self._transposition = Interval(0, 0)
        self._endings: tuple[int, ...] = ()
        self._repeat_opens_next = False
        self._cursor = self._chord_onset = 0

    def read(self, number: str, content: Element) -> None:
        measure = Measure(number, opens_repeat=self._repeat_opens_next, endings=self._endings)
        self.measures.append(measure)
        self._repeat_opens_next = False
        self._cursor = self._chord_onset = 0
        self._sign(measure)
        for element in content:
            tag = element.tag
            if tag == "note":
                self._note(element, measure)
            elif tag == "backup":
                # Exporters overshoot after a short bar, meaning "back to the bar line".
                self._cursor = max(0, self._cursor - self._length(element.findtext("duration")))
            elif tag == "forward":
                self._cursor += self._length(element.findtext("duration"))
                measure.reach = max(measure.reach, self._cursor)
            elif tag == "attributes":
                self._attributes(element, measure)
            elif tag == "barline":
                self._barline(element, measure)
            if tag in {"direction", "sound", "barline"}:
                measure.signs |= values.read_signs(element)
                if speed := values.read_tempo(element):
                    measure.tempos.append(Tempo(self._cursor, speed))

    def _length(self, text: str | None) -> int:
        if text not in self._lengths:
            divisions = values.decimal(text, "duration")
            if divisions < 0:
                raise ReplicationError(f"<duration> is negative: {text}")
            self._lengths[text] = self._clock.ticks(divisions / self._divisions)
        return self._lengths[text]

    def _note(self, element: Element, measure: Measure) -> None:
        # Most of the reading time is spent here, hence one pass over the children.
        pitch: Pitch | None = None
        duration = None
        lyrics: tuple[Syllable, ...] = ()
        staff = voice = "1"
        in_chord = tied = fermata = silent = False
        for child in element:
            tag = child.tag
            if tag == "pitch":
                spelling = {part.tag: part.text for part in child}.get
                pitch = values.read_pitch(
                    spelling("step"), spelling("alter"), spelling("octave"), self._transposition
                )
            elif tag == "duration":
                duration = child.text
            elif tag == "voice":
                voice = (child.text or voice).strip()
            elif tag == "staff":
                staff = (child.text or staff).strip()
            elif tag == "notations":
                for mark in child:
                    fermata |= mark.tag == "fermata"
                    tied |= mark.tag == "tied" and mark.get("type") == "start"
            elif tag == "tie":
                tied |= child.get("type") == "start"
            elif tag == "lyric":
                lyrics += values.read_lyric(child)
            elif tag == "chord":
                in_chord = True
            elif tag == "grace":
                return
            elif tag in {"cue", "unpitched"}:
                silent = True
        length = self._length(duration)
        if not in_chord:
            self._chord_onset = self._cursor
            self._cursor += length
        elif measure.strokes and element.find("voice") is None:
            voice = measure.strokes[-1].voice
        if silent:
            measure.reach = max(measure.reach, self._cursor)
        elif pitch is None and element.find("rest") is None:
            raise ReplicationError("a <note> has neither <pitch> nor <rest>")
        elif length:
            written = pitch is not None or element.get("print-object") != "no"
            measure.strokes.append(
                Stroke(
                    self._chord_onset, length, pitch, tied, fermata, written, lyrics, staff, voice
                )
            )

    def _attributes(self, element: Element, measure: Measure) -> None:
        if (divisions := element.find("divisions")) is not None:
            self._divisions = values.decimal(divisions.text, "divisions")
            self._lengths = {}
            if self._divisions <= 0:
                raise ReplicationError(f"<divisions> should be above 0, not {divisions.text}")
        if (key := element.find("key")) is not None:
            self._key = values.read_key(key)
        if (time := element.find("time")) is not None:
            self._meter = values.read_meter(time)
        if (transpose := element.find("transpose")) is not None:
            self._transposition = values.read_transposition(transpose)
        if self._cursor == 0:
            self._sign(measure)

    def _sign(self, measure: Measure) -> None:
        """Give the measure the meter and the sounding key now in force."""
        measure.meter = self._meter
        measure.key = self._key and Key(
            self._key.fifths + self._transposition.fifths, self._key.mode
        )

    def _barline(self, element: Element, measure: Measure) -> None:
        at_start = element.get("location") == "left" or not (measure.strokes or measure.reach)
        for ending in element.iterfind("ending"):
            if ending.get("type") == "start":
                numbers = re.findall(r"[0-9]{1,3}", ending.get("number") or ending.text or "")
                measure.endings = self._endings = tuple(map(int, numbers))
            else:
                self._endings = ()
        for repeat in element.iterfind("repeat"):
            if element.get("location") == "middle":
                raise ReplicationError("a repeat sign inside a measure: split the measure there")
            if repeat.get("direction") == "forward":
                measure.opens_repeat |= at_start
                self._repeat_opens_next = not at_start
            else:
                on_left = element.get("location") == "left" and len(self.measures) > 1
                closed = self.measures[-2] if on_left else measure
                closed.times = max(1, values.whole(repeat.get("times", "2"), "repeat", 0, 10**9))
                self._endings = measure.endings if on_left else ()
