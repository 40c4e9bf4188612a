"""From a `Score` to MusicXML 4.0, in open score, in short score or on its own staves."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from lxml import etree
from lxml.builder import E

from replication.score.lines import height
from replication.score.model import SATB, Bar, Score, Sign, Tempo, Voice
from replication.score.musicxml.chord_writer import ChordWriter
from replication.score.musicxml.document import Element
from replication.score.musicxml.note_writer import (
    Flags,
    LaidNote,
    Lines,
    VoiceLayout,
    accidentals,
    moved,
    note_element,
    time_only,
)
from replication.score.musicxml.signs import SOUND_ATTRIBUTES
from replication.score.musicxml.symbol_writer import SymbolWriter
from replication.score.pitch import Key
from replication.score.repeats import leads_to_coda

# Finale refuses a file with no DOCTYPE.
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)
_NO_CREATORS = ("rights", "subtitle", "")
_MIDDLE_C = 60


def write_musicxml(
    score: Score, *, short: bool = False, flags: Flags | None = None, lines: Lines = ()
) -> bytes:
    """Return a file that reads back as the same score. Equal scores give equal bytes.

    A `short` score has two voices on each staff.
    """
    size = 2 if short else 1
    staves = [score.voices[first : first + size] for first in range(0, len(score.voices), size)]
    return _document(score, staves, flags or {}, lines, named=not short, in_chords=False)


def write_on_own_staves(score: Score) -> bytes:
    """Return the score with each voice on the staff that it came from, in chords where it can."""
    voices = tuple(sorted(score.voices, key=lambda voice: (voice.staff, -height(voice.notes))))
    staves = [tuple(staff) for _, staff in groupby(voices, key=lambda voice: voice.staff)]
    is_open = len(staves) == len(voices)
    return _document(replace(score, voices=voices), staves, {}, (), named=is_open, in_chords=True)


def _document(
    score: Score,
    staves: Sequence[Sequence[Voice]],
    flags: Flags,
    lines: Lines,
    *,
    named: bool,
    in_chords: bool,
) -> bytes:
    root = E("score-partwise", *_heading(score), version="4.0")
    part_list = etree.SubElement(root, "part-list")
    part_list.append(E("part-group", E("group-symbol", "bracket"), type="start"))
    for place, staff in enumerate(staves, start=1):
        names = (voice.name.title() if voice.name in SATB else voice.name for voice in staff)
        shown = {} if named else {"print-object": "no"}
        part_list.append(E("score-part", E("part-name", ", ".join(names), shown), id=f"P{place}"))
        chords = ChordWriter(score) if in_chords and len(staff) > 1 else None
        root.append(E.part(*_measures(score, staff, flags, lines, chords), id=f"P{place}"))
    part_list.append(E("part-group", type="stop"))
    return etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True
    )


def _heading(score: Score) -> Iterator[Element]:
    if score.title:
        yield E.work(E("work-title", score.title))
    creators = [
        E.creator(text, type=role) for role, text in score.credits if role not in _NO_CREATORS
    ]
    rights = [E.rights(text) for role, text in score.credits if role == "rights"]
    if creators or rights:
        yield E.identification(*creators, *rights)
    # A notation program that finds one <credit> prints nothing else, so then all must be there.
    if len(creators) + len(rights) < len(score.credits):
        for role, text in [("title", score.title), *score.credits]:
            kind = [E("credit-type", role)] if role else []
            if text:
                yield E.credit(*kind, E("credit-words", text), page="1")


def _measures(
    score: Score, staff: Sequence[Voice], flags: Flags, lines: Lines, chords: ChordWriter | None
) -> list[Element]:
    measures: list[Element] = []
    shown: dict[tuple[str, int], int] = {}
    is_top = staff[0] is score.voices[0]
    tempos = deque(score.tempos if is_top else ())
    layouts = [VoiceLayout(score, staff, place, flags, lines) for place in range(len(staff))]
    symbols = SymbolWriter(score)
    by_bar = zip(*map(score.notes_by_bar, staff), strict=True)
    for index, (bar, bar_notes) in enumerate(zip(score.bars, by_bar, strict=True)):
        before = score.bars[index - 1] if index else None
        after = score.bars[index + 1] if index + 1 < len(score.bars) else None
        if before and _is_split_at_a_sign(before, bar):
            measure = measures[-1]
            measure.append(E.barline(E("bar-style", "light-light"), location="middle"))
        else:
            measure = E.measure(number=bar.number, **({"implicit": "yes"} if bar.offset else {}))
            measures.append(measure)
            shown = {}
            attributes = _attributes(bar, before, score)
            if before is None:
                attributes.append(_clef(staff, in_chords=chords is not None))
            # An empty <attributes> or <barline> says nothing.
            measure.extend(each for each in (_left_barline(bar, before), attributes) if len(each))
        # Every part plays a sign, but only the top one prints it.
        signs = {s: _direction(s, score.bars, index) if is_top else _sound(s) for s in bar.signs}
        measure.extend(element for sign, element in signs.items() if sign.is_target)
        struck = [
            note
            for w, notes in zip(layouts, bar_notes, strict=True)
            for note in notes
            if not w.is_held(note)
        ]
        printed = accidentals(struck, bar.key, shown)
        laid = [
            list(w.lay_out(notes, bar, printed))
            for w, notes in zip(layouts, bar_notes, strict=True)
        ]
        for voice, own in zip(staff, laid, strict=True):
            for layout, directions, _ in own:
                marks = []
                while tempos and tempos[0].onset < layout.note.end:
                    marks.append(_tempo(tempos.popleft(), layout.note.onset))
                directions[:0] = [*marks, *symbols.before(layout.note, voice)]
        measure.extend(chords.write(laid, bar) if chords else _voice_by_voice(laid, bar))
        measure.extend(element for sign, element in signs.items() if not sign.is_target)
        is_closed = after is None or not _is_split_at_a_sign(bar, after)
        if is_closed and len(closing := _right_barline(bar, after)):
            measure.append(closing)
    return measures


def _voice_by_voice(voices: Sequence[Sequence[LaidNote]], bar: Bar) -> Iterator[Element]:
    for place, voice in enumerate(voices):
        if place:
            yield from moved(bar.end, bar.onset)
        for layout, before, after in voice:
            yield from (*before, note_element(layout), *after)


def _is_split_at_a_sign(first: Bar, second: Bar) -> bool:
    """Tell whether two bars are the halves of one measure, with a Fine or the like between."""
    return (
        _has_sign_between(first, second)
        and second.offset == first.offset + first.duration
        and (first.number, first.key, first.endings) == (second.number, second.key, second.endings)
        and not (first.times or second.opens_repeat)
    )


def _has_sign_between(first: Bar, second: Bar) -> bool:
    leaves = any(not sign.is_target for sign in first.signs)
    return leaves or any(sign.is_target for sign in second.signs)


def _attributes(bar: Bar, before: Bar | None, score: Score) -> Element:
    attributes = E.attributes()
    if before is None:
        attributes.append(E.divisions(str(score.resolution)))
    if bar.key != (before and before.key):
        church_mode = "" if before else score.church_mode
        attributes.append(key_element(bar.key, church_mode) if bar.key else E.key())
    if bar.meter != (before and before.meter):
        attributes.append(
            E.time(E.beats(str(bar.meter.beats)), E("beat-type", str(bar.meter.beat_type)))
            if bar.meter
            else E.time(E("senza-misura"))
        )
    return attributes


def key_element(key: Key, church_mode: str = "") -> Element:
    mode = church_mode or key.mode
    return E.key(E.fifths(str(key.fifths)), *([E.mode(mode)] if mode else []))


def _clef(staff: Sequence[Voice], *, in_chords: bool) -> Element:
    if in_chords:
        is_low = 0 < height(note for voice in staff for note in voice.notes) < _MIDDLE_C
    elif staff[-1].name == "tenor":
        return E.clef(E.sign("G"), E.line("2"), E("clef-octave-change", "-1"))
    else:
        is_low = staff[-1].name == "bass" or 0 < height(staff[0].notes) < _MIDDLE_C - 2
    return E.clef(E.sign("F"), E.line("4")) if is_low else E.clef(E.sign("G"), E.line("2"))


def _ending(bar: Bar, kind: str) -> Element:
    return E.ending(number=", ".join(map(str, bar.endings)), type=kind)


def _left_barline(bar: Bar, before: Bar | None) -> Element:
    barline = E.barline(location="left")
    if bar.endings and (before is None or before.endings != bar.endings or before.times):
        barline.append(_ending(bar, "start"))
    if bar.opens_repeat:
        barline.append(E.repeat(direction="forward"))
    return barline


def _right_barline(bar: Bar, after: Bar | None) -> Element:
    barline = E.barline(location="right")
    if bar.times or after is None:
        barline.append(E("bar-style", "light-heavy"))
    elif _has_sign_between(bar, after):
        barline.append(E("bar-style", "light-light"))
    if bar.endings and (after is None or after.endings != bar.endings or bar.times):
        barline.append(_ending(bar, "stop" if bar.times else "discontinue"))
    if bar.times:
        after_jump = {"after-jump": "yes"} if bar.repeats_after_jump else {}
        barline.append(E.repeat(after_jump, direction="backward", times=str(bar.times)))
    return barline


def _sound(sign: Sign) -> Element:
    return E.sound({SOUND_ATTRIBUTES[sign.kind]: sign.name or "yes"} | time_only(sign.passes))


def _direction(sign: Sign, bars: Sequence[Bar], index: int) -> Element:
    printed = E(sign.kind) if sign.is_target else E.words(_words(sign, bars, index))
    return E.direction(E("direction-type", printed), _sound(sign), placement="above")


def _words(sign: Sign, bars: Sequence[Bar], index: int) -> str:
    if not sign.jumps_back:
        return "Fine" if sign.kind == "fine" else "To Coda"
    words = "D.C." if sign.kind == "da-capo" else "D.S."
    if leads_to_coda(bars, index):
        words += " al Coda"
    elif any(bar.sign("fine") for bar in bars):
        words += " al Fine"
    return f"{words} (with repeats)" if sign.with_repeats else words


def _tempo(tempo: Tempo, now: int) -> Element:
    speed = tempo.quarters_a_minute
    mark = E.metronome(E("beat-unit", "quarter"), E("per-minute", str(round(speed))))
    later = [E.offset(str(tempo.onset - now), sound="yes")] if tempo.onset > now else []
    sound = E.sound(tempo=f"{speed:.3f}")
    return E.direction(E("direction-type", mark), *later, sound, placement="above")
