import io
from itertools import pairwise

import mido
import music21
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from replication.score.io import read_score
from replication.score.midi.writer import write_midi
from replication.score.model import QUARTER, SATB, Bar, Meter, Note, Score, Voice
from replication.score.musicxml.reader import read_musicxml
from replication.score.musicxml.writer import write_musicxml
from replication.score.pitch import STEPS, Interval, Key, Pitch
from replication.score.transposition import nearest_interval, transpose
from tests.support import score

pitches = st.builds(Pitch, st.sampled_from(STEPS), st.integers(-2, 2), st.integers(2, 6))


@st.composite
def scores(draw):
    meter = draw(st.sampled_from([Meter(4, 4), Meter(3, 2), Meter(6, 8)]))
    key = Key(draw(st.integers(-7, 7)), draw(st.sampled_from(["major", "minor", None])))
    full = meter.bar_length()
    lengths = [draw(st.sampled_from([QUARTER, full])), *[full] * draw(st.integers(1, 3))]
    bars = []
    for number, length in enumerate(lengths):
        repeat = {"opens_repeat": draw(st.booleans()), "times": draw(st.sampled_from([0, 2, 3]))}
        endings = draw(st.sampled_from([(), (), (1,), (2, 3)]))
        onset = sum(lengths[:number])
        bars.append(
            Bar(str(number), onset, length, meter, key, full - length, endings=endings, **repeat)
        )
    voices = []
    for name in SATB:
        notes = []
        for bar in bars:
            cuts = draw(st.sets(st.sampled_from(range(bar.onset + 16, bar.end, 16)), max_size=3))
            times = [bar.onset, *sorted(cuts), bar.end]
            for onset, end in pairwise(times):
                pitch = draw(st.none() | pitches if notes else pitches)
                notes.append(
                    Note(
                        onset,
                        end - onset,
                        pitch,
                        bool(pitch) and draw(st.booleans()),
                        draw(st.booleans()),
                    )
                )
        voices.append(Voice(name, tuple(notes)))
    return Score(draw(st.sampled_from(["", "<b>Ach & weh</b>"])), tuple(voices), tuple(bars))


@given(scores())
def test_a_written_score_reads_back_the_same(written):
    assert read_musicxml(write_musicxml(written)) == written


@given(written=scores())
def test_written_scores_satisfy_the_schema(schema, written):
    schema.assertValid(etree.fromstring(write_musicxml(written)))


def test_written_chorales_satisfy_the_schema(schema, chorale_paths):
    for path in list(chorale_paths.values())[::10]:
        schema.assertValid(etree.fromstring(write_musicxml(read_score(path))))


def test_accidentals_follow_the_signature_and_the_bar():
    written = write_musicxml(
        score("Bb4:1 B4:1 B4:1 F#4:1 | Bb4:2 F#4:2", key="<fifths>-1</fifths>")
    )
    signs = [note.findtext("accidental") for note in etree.fromstring(written).iter("note")]
    assert signs == [None, "natural", None, "sharp", None, "sharp"]


def test_short_notes_are_beamed_by_the_beat():
    written = write_musicxml(score("C4:0.5 C4:0.25 C4:0.25 C4:0.5 r:0.5 C4:1.5 C4:0.5"))
    beams = [note.findtext("beam") for note in etree.fromstring(written).iter("note")]
    assert beams == ["begin", "continue", "end", None, None, None, None]


@given(pitches, st.sampled_from(["M2", "-m3", "P4", "-A4", "d5", "M7", "-P8"]))
def test_transposition_spells_as_music21_does(pitch, name):
    theirs = music21.interval.Interval(name)
    fifths = 7 * theirs.semitones - 12 * theirs.generic.staffDistance
    start = music21.pitch.Pitch(str(pitch).replace("b", "-"))
    expected = theirs.transposePitch(start, maxAccidental=None).nameWithOctave.replace("-", "b")
    assert str(pitch.transposed(Interval(fifths, theirs.semitones))) == expected


@given(scores())
def test_transposition_to_no_sharps_is_short_and_can_be_undone(written):
    interval = nearest_interval(-written.key.fifths)
    moved = transpose(written, interval)
    assert moved.key == Key(0, written.key.mode)
    assert abs(interval.semitones) <= 6
    assert transpose(moved, Interval(-interval.fifths, -interval.semitones)) == written


def test_midi_has_a_track_a_voice_with_the_pickup_padded_and_ties_held():
    repeat = '{<barline><repeat direction="backward"/></barline>}'
    written = score(f"C4:1 | C4:1~ C4:2 {repeat}", "C4:1 | r:1 E3:2")
    file = mido.MidiFile(file=io.BytesIO(write_midi(written)))
    heard = []
    for track in file.tracks:
        now, events = 0, []
        for message in track:
            now += message.time
            if message.type.startswith("note"):
                events.append(f"{message.type[5:]} {message.note} @{now / file.ticks_per_beat:g}")
        heard.append(", ".join(events))
    assert heard == [
        "on 60 @3, off 60 @4, on 60 @4, off 60 @7, on 60 @7, off 60 @8, on 60 @8, off 60 @11",
        "on 60 @3, off 60 @4, on 52 @5, off 52 @7, on 60 @7, off 60 @8, on 52 @9, off 52 @11",
    ]
    assert [{m.channel for m in track if not m.is_meta} for track in file.tracks] == [{0}, {1}]
