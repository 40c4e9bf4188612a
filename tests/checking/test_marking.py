"""`check` marks what a harmony teacher would, and lets pass what one would."""

import json

import pytest
from lxml import etree

from benchmarks.checking import music21_parallels, our_parallels, trial
from benchmarks.maintenance.bach_faults import table_row
from replication import api
from replication.checking.faults import BACH_TABLE, HARMONY_RULES, RULES, Fault
from replication.checking.marking import mark
from replication.checking.modes import church_mode
from replication.corpus.sources import chorales
from replication.score.io import parse_score, read_score
from replication.score.musicxml.writer import write_musicxml
from replication.score.pitch import Key, Pitch
from tests.support import ROOT, SHARED, midi, musicxml, needs_shared, refusal, replication, score

C_MAJOR, A_MINOR = Key(0, "major"), Key(0, "minor")


def parts(chords):
    """Chords with commas between, each from the bass up. `F4-E4` is two eighths, `r` a rest."""
    lines = zip(*(reversed(chord.split()) for chord in chords.split(",")), strict=True)
    return [
        " ".join(f"{note}:{1 / len(beat.split('-'))}" for beat in line for note in beat.split("-"))
        for line in lines
    ]


def exercise(chords):
    return score(*parts(chords), beats=0, names=["Soprano", "Alto", "Tenor", "Bass"])


def found(music, key=C_MAJOR, ignore=HARMONY_RULES):
    faults = mark(music, key=key, ignore=ignore).faults
    return [(each.rule, each.onset, "".join(voice[0] for voice in each.voices)) for each in faults]


MARKED = {
    "parallel-fifths": ("C3 G3 E4 C5, D3 A3 F4 A4", "tb"),
    "parallel-octaves": ("C3 G3 E4 C5, D3 F3 F4 D5", "sb"),
    "disguised-parallels": ("C3 G3-F3 E4 C5, A2 E3 E4 C5", "tb"),
    "hidden-fifths": ("E3 C4 G4 G4, G3 B3 G4 D5", "sb"),
    "hidden-octaves": ("E3 C4 G4 C5, F3 C4 A4 F5", "sb"),
    "crossing": ("C3 C4 E4 G4, C3 E4 C4 G4", "at"),
    "overlap": ("C3 G3 C4 E4, C3 E4 G4 C5", None),
    "spacing": ("C3 G3 E4 C5, C3 G3 C4 E5", "sa"),
    "range": ("C3 E4 C5 G5, C3 E4 C5 C6", "s"),
    "missing-third": ("C3 G3 E4 C5, G2 G3 D4 D5", "satb"),
    "doubled-leading-tone": ("C3 G3 E4 G4, G2 B3 D4 B4", "st"),
    "doubled-seventh": ("D3 F3 F4 A4, G2 F3 F4 B4", "at"),
    "unresolved-leading-tone": ("G2 G3 D4 B4, C3 G3 E4 G4", "s"),
    "unresolved-seventh": ("G2 B3 F4 D5, C3 C4 G4 E5", "a"),
    "augmented-interval": ("F3 C4 F4 A4, E3 B3 G#4 B4", "a"),
    "wide-leap": ("G2 B3 D4 G4, F3 B3 D4 G4", "b"),
    "false-relation": ("E3 G3 E4 C5, C#3 A3 E4 A4", "sb"),
}


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in HARMONY_RULES])
def test_each_rule_is_marked_at_the_chord_arrived_at(rule):
    chords, voices = MARKED[rule]
    marked = [each for each in found(exercise(chords)) if each[0] == rule]
    assert {onset for _, onset, _ in marked} == {1}
    assert voices is None or voices in [each for *_, each in marked]
    assert rule not in {each.rule for each in mark(exercise(chords), ignore=[rule]).faults}


PASSED = {
    "a repeated chord": "C3 G3 E4 C5, C3 G3 E4 C5",
    "a bass that leaps an octave": "C3 G3 E4 C5, C2 G3 E4 C5",
    "a hidden fifth within a chord": "C3 G3 E4 C5, E3 G3 G4 C5, C3 G3 E4 G4",
    "a passage in unison": "C3 C3 C4 C4, D3 D3 D4 D4, E3 E3 E4 E4",
    "a rest between fifths": "C3 G3 E4 C5, r r r r, D3 A3 F4 D5",
    "an inner leading tone that falls a third": "G2 B3 G4 D5, C3 G3 E4 C5",
    "an inner leading tone that steps down": "G2 B3 G4 D5, A2 A3 E4 C5",
    "a bass that walks down from the tonic": "C3 G3 E4 C5, B2 G3 G4 D5, A2 A3 E4 C5",
    "a tune that walks down to the fifth": "C3 G3 E4 C5, G2 G3 D4 B4, A2 E3 C4 A4, E2 G3 B3 G4",
    "a leading tone that only passes": "C3 G3 E4 C5-B4, F3 A3 F4 A4",
    "a suspension in place of the third": "F3 A3 F4 C5, G3 G3 D4 C5-B4, C3 G3 E4 C5",
    "an anticipation": "G2 G3 D4 B4-C5, C3 G3 E4 C5",
    "an escape note": "G2 G3 B3 D4-E4, C3 E3 G3 C4",
    "a seventh handed to another voice": "G3 B3 F4 D5, F3 B3 G4 D5, E3 C4 G4 C5",
    "a seventh held over a six-four": "F3 A3 D4 C5, G3 G3 E4 C5, G3 G3 D4 B4",
    "a seventh that rises with the bass": "D3 B3 G4 F5, E3 C4 G4 G5",
    "a diminished seventh raised in a six-four": "F#3 A3 Eb4 C5, G3 G3 E4 C5, G3 G3 D4 B4",
    "a tritone in a circle of fifths": "C3 G3 E4 C5, F2 A3 F4 C5, B2 A3 D4 B4, E2 G3 D4 B4",
    "a chromatic step in one of two voices": "F3 A3 F4 C5, F#3 A3 D4 D5",
    "a dominant seventh with no fifth": "G2 G3 F4 B4, C3 G3 E4 C5",
}


@pytest.mark.parametrize("case", PASSED)
def test_a_teacher_lets_pass(case):
    assert found(exercise(PASSED[case])) == []


def test_a_seventh_may_not_vanish_while_its_chord_stays():
    chords = "G2 B3 F4 D5, G2 B3 G4 D5, C3 C4 G4 E5"
    assert found(exercise(chords)) == [("unresolved-seventh", 1, "a")]


def test_the_sharp_of_an_augmented_sixth_is_a_leading_tone():
    chords = "F3 A3 A4 D#5, E3 B3 G#4 B4"
    assert ("unresolved-leading-tone", 1, "s") in found(exercise(chords), A_MINOR)


def test_parallels_made_by_a_passing_note_are_marked():
    assert found(exercise("C3 G3 E4-D4 C5, F2 F3 C4 A4")) == [("parallel-fifths", 1, "at")]


def test_a_fault_that_lasts_through_a_repeated_chord_is_told_once():
    assert found(exercise("C3 G3 C4 E5, C3 G3 C4 E5")) == [("spacing", 0, "sa")]


def test_nothing_is_marked_across_a_fermata_or_between_endings():
    plain = musicxml("C5:1 | D5:1", "E4:1 | F4:1", "G3:1 | A3:1", "C3:1 | D3:1", beats=1)
    pause = "<notations><fermata/></notations></note>"
    ending = '<barline><ending number="1" type="start"/><repeat direction="backward"/></barline>'
    assert len(found(parse_score(plain.encode()))) == 2
    for old, new in [("</note>", pause), ("</measure>", f"{ending}</measure>")]:
        assert found(parse_score(plain.replace(old, new, 1).encode())) == []


def test_the_leading_tone_is_that_of_the_key_or_of_the_chord_that_follows():
    doubled = exercise("G2 B3 D4 B4")
    assert [rule for rule, *_ in found(doubled)] == ["doubled-leading-tone"]
    assert found(doubled, Key(1, "major")) == found(doubled, A_MINOR) == []
    assert found(exercise("A2 C#4 E4 C#5"), A_MINOR) == []
    applied = found(exercise("D3 A3 D4 F#4, G2 G3 B3 D4"))
    assert ("unresolved-leading-tone", 1, "s") in applied


def test_the_local_key_is_found_from_the_notes():
    in_c = "C3 G3 E4 C5, F3 A3 F4 C5, G3 G3 D4 B4, C3 G3 E4 C5, " * 2
    in_g = "C3 A3 E4 A4, D3 A3 D4 F#4, G2 B3 D4 G4, G2 B3 D4 B4, " * 4
    assert "doubled-leading-tone" not in {
        rule for rule, *_ in found(exercise((in_c + in_g)[:-2]), None)
    }
    assert "doubled-leading-tone" in {rule for rule, *_ in found(exercise((in_c + in_g)[:-2]))}


CADENCE = "C3 G3 E4 C5, D3 A3 F4 A4, G2 G3 D4 B4, C3 G3 E4 C5"


def test_every_layout_gives_the_same_faults(tmp_path):
    chords = [chord.split() for chord in CADENCE.split(",")]
    right_hand = " ".join(f"{tenor}:1 +{alto}:1 +{soprano}:1" for _, tenor, alto, soprano in chords)
    keys = [(n, 1, Pitch.parse(name).midi) for n, chord in enumerate(chords) for name in chord]
    files = {
        "open.xml": musicxml(*parts(CADENCE)).encode(),
        "short.xml": write_musicxml(score(*parts(CADENCE)), short=True),
        "keyboard.xml": musicxml(right_hand, parts(CADENCE)[3]).encode(),
        "tracks.mid": midi(*(keys[voice::4] for voice in (3, 2, 1, 0))),
        "piano.mid": midi(keys),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        faults = [fault[:5] for fault in api.check(tmp_path / name, pickup=0).faults]
        assert faults == [("parallel-fifths", 1, 1, 2, ("tenor", "bass"))], name


@needs_shared
def test_the_two_worked_exercises():
    folder = SHARED.parent / "cases" / "exercises"
    assert api.check(folder / "clean.musicxml").faults == []
    assert [(f.rule, f.bar, f.beat) for f in api.check(folder / "six_faults.musicxml").faults] == [
        ("doubled-leading-tone", 1, 2),
        ("unresolved-leading-tone", 1, 3),
        ("augmented-interval", 2, 2),
        ("unresolved-seventh", 3, 2),
        ("overlap", 3, 3),
        ("spacing", 3, 3),
    ]


@pytest.mark.parametrize("texture", [{}, {"decorated": True}, {"tied": True}])
def test_planted_faults_are_found_without_false_alarms(texture):
    result = trial(3, seed=1, **texture)
    assert result.found.total() >= 0.95 * result.planted.total() > 60
    assert result.false_alarms == 0


@pytest.mark.parametrize("number", ["39.7", "153.1", "263", "66.6"])
def test_parallels_are_those_that_music21_finds(chorale_paths, number):
    theirs = {
        parallel for parallel, excuse in music21_parallels(chorale_paths[number]) if not excuse
    }
    assert our_parallels(chorale_paths[number]) == theirs


@pytest.mark.parametrize(
    ("number", "bar", "rule"),
    [("66.6", 4, "unresolved-seventh"), ("269", 15, "disguised-parallels")],
)
def test_a_neighbour_is_no_seventh_and_a_whole_chord_no_disguise(chorale_paths, number, bar, rule):
    assert (rule, bar) not in {
        (f.rule, f.bar) for f in mark(read_score(chorale_paths[number])).faults
    }


def test_the_table_of_bachs_faults_is_what_check_finds_today():
    rows = BACH_TABLE.read_text(encoding="utf-8").splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == [source.name for source in chorales()]
    for row, source in list(zip(rows, chorales(), strict=True))[::12]:
        assert table_row(source) == row


def test_the_manual_gives_each_rule_with_bachs_rate():
    lines = (ROOT / "docs/guides/checking.md").read_text(encoding="utf-8").splitlines()
    shown = {line.split("`")[1]: line.split()[-2] for line in lines if line.startswith("| `")}
    rates = {rule: f"{rate:.1f}" for rule, rate in api.faults_in_bach().items()}
    assert rates.items() <= shown.items()


@pytest.fixture
def cadence(tmp_path):
    path = tmp_path / "cadence.musicxml"
    path.write_text(musicxml(*parts(CADENCE)), encoding="utf-8")
    return path


def test_the_command_gives_text_json_and_a_coloured_score(cadence, tmp_path):
    text = replication("check", cadence, "--out", tmp_path / "marked.musicxml").stdout
    assert "Bar 1, beat 2: The tenor and bass move in parallel fifths, from C3–G3 to D3–A3." in text
    assert f"{api.faults_in_bach()['parallel-fifths']:.1f}" in text.splitlines()[-1]
    marked = etree.parse(tmp_path / "marked.musicxml")
    assert marked.xpath("//note[@color]/pitch/step/text()") == ["G", "A", "C", "D"]
    assert read_score(tmp_path / "marked.musicxml") == read_score(cadence)

    (line,) = replication("check", cadence, "--json").stdout.splitlines()
    (fault,) = json.loads(line)["faults"]
    place = {
        "rule": "parallel-fifths",
        "onset": 1,
        "bar": 1,
        "beat": 2,
        "voices": ["tenor", "bass"],
    }
    assert place.items() <= fault.items()
    assert "no faults" in replication("check", cadence, "--ignore", "range,parallel-fifths").stdout


def test_bad_input_gets_one_line(cadence, tmp_path):
    assert "did you mean overlap?" in refusal("check", cadence, cadence, "--ignore", "overlaps")
    assert "would overwrite the input" in refusal("check", cadence, "--out", cadence)
    (tmp_path / "duet.xml").write_text(musicxml("E4:4", "C4:4"), encoding="utf-8")
    done = replication("check", tmp_path / "duet.xml", cadence, "--json", status=1)
    assert "duet.xml: has 2 voices, not four" in done.stderr
    assert len(done.stdout.splitlines()) == 1


def test_neighbour_notes_make_no_new_chord_where_the_other_voices_repeat_theirs():
    lines = ("G4:1.5 F4:0.5 G4:2", "E4:1.5 D4:0.5 E4:2", "C4:1.5 C4:0.5 C4:2", "C3:1.5 C3:0.5 C3:2")
    assert mark(score(*lines), key=C_MAJOR).faults == []


# The soprano's F# falls to E over a chord of G, and the bass's F# is doubled.
AEOLIAN = (
    "E3 G3 B3 E4, G2 G3 B3 D4, D3 A3 D4 F#4, G2 G3 B3 E4, "
    "F#2 A3 D4 F#4, G2 G3 B3 G4, {}, E2 G3 B3 E4"
)
LEADING_TONE_RULES = {"unresolved-leading-tone", "doubled-leading-tone"}


@pytest.mark.parametrize(
    ("cadence", "mode", "stated", "is_modal"),
    [
        ("B2 F#3 B3 D4", "", None, True),
        ("B2 F#3 B3 D4", "major", None, True),
        ("B2 F#3 B3 D#4", "aeolian", None, True),
        ("B2 F#3 B3 D#4", "", None, False),
        ("B2 F#3 B3 D4", "", Key(1, "major"), False),
    ],
    ids=["tune", "default major", "named", "minor", "stated"],
)
def test_the_notes_of_a_church_mode_are_no_leading_tones(cadence, mode, stated, is_modal):
    key = f"<fifths>1</fifths><mode>{mode}</mode>"
    marking = mark(score(*parts(AEOLIAN.format(cadence)), beats=0, key=key), key=stated)
    rules = {fault.rule for fault in marking.faults} & LEADING_TONE_RULES
    assert rules == (set() if is_modal else LEADING_TONE_RULES)
    assert marking.summary.endswith("in E Aeolian") == is_modal


def test_a_dorian_signature_shows_the_mode_of_a_tune_that_has_no_seventh_degree():
    chords = "D3 A3 D4 F4, G2 B3 D4 G4, F2 C4 F4 A4, C3 C4 E4 G4, A2 A3 C4 E4, D3 F3 A3 D4"
    marking = mark(exercise(chords), ignore=set(RULES) - set(HARMONY_RULES))
    assert marking.summary == "no faults in 6 chords, in D Dorian"
    assert marking.record()["key"] == "D minor"


@pytest.mark.parametrize(
    ("beat", "words"), [(2, "2"), (1.667, "1⅔"), (2.333, "2⅓"), (3.5, "3½"), (1.167, "1 + 1/6")]
)
def test_a_place_gives_parts_of_a_beat_as_fractions(beat, words):
    assert Fault("range", 0, 4, beat, (), "").place == f"Bar 4, beat {words}"


def test_a_sharp_in_a_church_mode_still_leads():
    chords = "D3 A3 D4 F4, E3 G#3 B3 G#4, A2 A3 C4 A4, D3 A3 D4 F4"
    music = score(*parts(chords), beats=0, key="<fifths>0</fifths><mode>dorian</mode>")
    assert ("doubled-leading-tone", 1, "st") in found(music, key=None)


def test_a_forgotten_sharp_of_the_signature_makes_no_mode():
    chords = "G2 B3 D4 G4, D3 A3 D4 F4, G2 B3 D4 G4"
    assert church_mode(score(*parts(chords), beats=0, key="<fifths>1</fifths>")) is None
    assert church_mode(score(*parts(chords), beats=0)).key == Key(1, "major")


def test_a_phrygian_close_on_a_major_chord_is_a_half_close():
    chords = "A2 A3 C4 E4, F3 A3 F4 D4, E3 {} B3 E4"
    assert church_mode(score(*parts(chords.format("G#3")), beats=0)) is None
    assert church_mode(score(*parts(chords.format("G3")), beats=0)).key == Key(1, "minor")
