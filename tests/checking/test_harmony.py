"""`check` judges the chords themselves, and the numerals or figures under them."""

from dataclasses import replace

import pytest
from lxml import etree

from replication import api
from replication.checking.faults import HARMONY_RULES, REASONS, RULES
from replication.checking.marking import mark
from replication.score.io import parse_score
from replication.score.model import QUARTER
from replication.score.musicxml.harmony import typed_numeral
from replication.score.musicxml.writer import write_musicxml
from replication.score.transposition import nearest_interval, transpose
from tests.checking.test_marking import A_MINOR, C_MAJOR, exercise, parts
from tests.support import SHARED, needs_shared, score

PART_WRITING = set(RULES) - set(HARMONY_RULES)
C, F, G, G7 = "C3 G3 E4 C5", "F3 A3 F4 C5", "G2 G3 D4 B4", "G2 F3 D4 B4"
AM, DM, E = "A2 A3 E4 C5", "D3 A3 F4 D5", "E3 G#3 E4 B4"


def found(music, key=None):
    return [(each.rule, each.onset) for each in mark(music, key=key, ignore=PART_WRITING).faults]


MARKED = [
    ("clash", 1, f"{C}, F3 A3 F#4 C5, {G}, {C}"),
    ("no-chord", 1, f"{C}, F3 G3 E4 A4, {G}, {C}"),
    ("missing-accidental", 2, f"{C}, {F}, G2 G3 D4 Bb4, {C}"),
    ("missing-accidental", 1, f"{C}, F#3 A3 F#4 C5, {C}, {G}, {C}"),
    ("unraised-leading-tone", 2, f"{AM}, {DM}, E3 G3 E4 B4, {AM}"),
    ("unraised-leading-tone", 2, "A2 E3 C4 A4, D3 F3 D4 A4, E3 E3 B3 G4, A2 E3 C4 A4"),
    ("misspelling", 2, "A2 C4 E4 A4, D3 A3 F4 A4, F3 C4 Eb4 A4, E3 C4 E4 A4, E3 B3 E4 G#4"),
    ("no-chord", 2, f"{C}, F3 A3 D4 C5, G3 G3 F4 C5, {C}"),
    ("no-chord", 1, f"{C}, D3 F3 D4 E5, G2 G3 B3 F5, C3 G3 C4 E5"),
    ("abandoned-dissonance", 2, f"{C}, {F}, G2 G3 D4 C5-D5, {C}"),
    ("abandoned-dissonance", 1.5, f"{C}, C3 G3 E4-A4 C5, {F}, {G}, {C}"),
    ("abandoned-dissonance", 1.5, f"{G}, E3 G3 C4 C5-B4, G3 B3 D4 G4, C3 G3 C4 E4"),
    ("misspelling", 2, f"{AM}, {DM}, E3 Ab3 E4 B4, {AM}"),
    ("misspelling", 2, f"{C}, {F}, G2 E#3 D4 B4, C3 E3 C4 C5"),
    ("six-four", 1, f"{C}, A2 A3 F4 D5, {F}, {G}, {C}"),
    ("six-four", 2, f"{C}, {DM}, G3 G3 E4 C5, A3 C4 E4 C5, {G}, {C}"),
    ("six-four", 2, f"{C}, {F}, G3 C4 E4 C5, {C}, {G}, {C}"),
    ("unprepared-dissonance", 1, f"{C}, F3 A3 B4-A4 C5, {G}, {C}"),
    ("unprepared-dissonance", 1, f"C3 G3 E4 G4, F3 A3 D4 C5, {G}, {C}"),
    ("abandoned-dissonance", 2, f"{C}, {F}, G2 G3 D4 C5-G4, C3 G3 E4 G4"),
    ("backward-progression", 2, f"{C}, {G}, {F}, {G}, {C}"),
    ("backward-progression", 2, f"{C}, {DM}, {C}, {G}, {C}"),
    ("diminished-root-position", 2, f"{C}, {F}, B2 F3 D4 D5, {C}"),
    ("final-cadence", 3, f"{C}, {F}, {G}, E3 G3 C4 C5"),
    ("final-cadence", 3, f"{C}, {F}, {G}, G2 G3 E4 C5"),
    ("final-cadence", 4, f"{C}, {G}, {C}, {AM}, {C}"),
    ("final-cadence", 3, f"{C}, {F}, {C}, {G7}"),
]


@pytest.mark.parametrize(("rule", "onset", "chords"), MARKED)
def test_one_mistake_gets_one_mark_in_any_key(rule, onset, chords):
    for fifths in (0, 3, -4):
        assert found(transpose(exercise(chords), nearest_interval(fifths))) == [(rule, onset)]


PASSED = {
    "a cadential six-four": f"{C}, {F}, G2 G3 E4 C5, {G}, {C}",
    "a passing six-four": f"{C}, D3 G3 D4 B4, E3 G3 C4 C5, {G}, {C}",
    "a pedal six-four": f"{C}, C3 A3 F4 C5, {C}, {G}, {C}",
    "a six-four that resolves over a repeated bass": f"{C}, {F}, G2-G2 G3 E4-D4 C5-B4, {C}",
    "a dominant held over the last tonic": f"{C}, {F}, {G7}, C3 F3 D4 B4, C3 E3 C4 C5",
    "a repeated dissonance that falls": f"{C}, {DM}, G3 G3 D4 C5-C5, {G}, {C}",
    "a suspension that waits two chords": (
        f"{C}, G2 E3 G3 C4, G2 F3 C4 C4, G2 F3 C4 D4, G2 F3 B3 D4, C3 E3 G3 C4"
    ),
    "a passing note with an anticipation": f"{C}, {F}, G2-G2 F3-F3 B3-A3 D4-C4, C3 E3 G3 C4",
    "a chord over a pedal": f"{C}, C3 F3 D4 B4, {C}, {G}, {C}",
    "a suspension for a whole beat": f"{C}, {F}, G2 G3 D4 C5, {G}, {C}",
    "an ornamented suspension": f"{C}, {F}, G2 G3 D4 C5-A4, {G}, {C}",
    "an applied dominant": f"{C}, F#3 A3 D4 C5, {G}, {C}",
    "a borrowed subdominant": f"{C}, F3 Ab3 F4 C5, {G}, {C}",
    "a Neapolitan sixth": f"{AM}, D3 Bb3 F4 D5, {E}, {AM}",
    "a German sixth": f"{AM}, F3 A3 D#4 C5, E3 A3 E4 C5, {E}, {AM}",
    "a Picardy third": f"{AM}, {DM}, {E}, A2 A3 E4 C#5",
    "a rising melodic minor": f"{AM}, D3 F#3 D4 A4, {E}, {AM}",
    "a Phrygian half cadence": f"{AM}, G3 B3 E4 B4, F3 A3 D4 D5, E3 G#3 B3 E5",
    "a deceptive move to IV6": f"{C}, {G}, A2 F3 C4 C5, {G}, {C}",
    "a plagal cadence": f"{C}, {G}, {C}, {F}, {C}",
    "a drill on the deceptive cadence": f"{C}, {F}, {G}, A2 E3 C4 C5",
    "a borrowed subtonic chord": f"{C}, Bb2 F3 D4 Bb4, F3 F3 C4 A4, {G}, {C}",
    "a dominant thirteenth": f"{C}, F3 A3 F4 D5, G3 B3 F4 E5, C3 C4 E4 C5",
    "a retardation": f"{C}, {F}, {G}, C3 G3 E4 B4-C5",
    "a cambiata": f"{G}, C3 G3 E4 C5-B4, E3 C4 E4 G4, F3 C4 F4 A4, G3 G3 D4 B4, {C}",
    "ii on the way from V to vii°6": f"{C}, {G}, D3 F3 D4 A4-B4, {C}",
    "iii6 between V and IV": f"{C}, G3 B3 D4-E4 G4, F3 C4 F4 A4, {G}, {C}",
    "an Aeolian tune": "A2 E3 C4 A4, G2 G3 D4 B4, C3 G3 E4 G4, E3 B3 E4 G4, A2 C4 E4 A4",
}


@pytest.mark.parametrize("case", PASSED)
def test_a_teacher_lets_pass(case):
    assert found(exercise(PASSED[case])) == []


SLIPS = {
    "vii° of the dominant": (-1, 2, f"{C}, {AM}, F#2 A3 F#4 C5, {G}, {C}"),
    "a passing note": (1, 0.5, f"C3 G3 E4 C5-Bb4, A2 C4 E4 A4, {DM}, {G}, {C}"),
    "the fifth of VI": (-2, 2, f"{AM}, {E}, F3 A3 A4 C#5, {DM}, {E}, {AM}"),
    "the fifth of V": (1, 2, f"{AM}, D3 A3 F4 B4, E3 G#3 D4 Bb4, A2 A3 C4 A4"),
    "a falling minor scale": (-4, 2, f"{AM}, {C}, D3 F#3 D4 B4, C3 E3 E4 A4, {DM}, {E}, {AM}"),
    "V of ii before V": (-4, 2, f"{C}, {C}, A2 A3 E4 C#5, G2 B3 G4 D5, {C}"),
    "V of V before V of vi": (-1, 2, f"{C}, {F}, D3 A3 F#4 D5, G#3 B3 E4 D5, {AM}, {G}, {C}"),
    "V7 of IV before vi": (1, 1, f"{C}, C3 G3 E4 Bb4, {AM}, {G}, {C}"),
    "a Neapolitan before i": (1, 1, f"{AM}, D3 Bb3 F4 D5, C3 C4 E4 A4, {DM}, {E}, {AM}"),
    "the third of V after V of ii": (2, 3, f"{C}, C#3 A3 E4 A4, {DM}, G2 G3 F4 Bb4, {C}"),
}


@pytest.mark.parametrize("case", SLIPS)
def test_a_natural_in_place_of_the_signatures_note_is_a_forgotten_accidental(case):
    fifths, onset, chords = SLIPS[case]
    music = transpose(exercise(chords), nearest_interval(fifths))
    assert found(music) == [("missing-accidental", onset)]
    assert "doubled-leading-tone" not in {each.rule for each in mark(music).faults}


def test_a_pedal_may_be_tied_from_the_first_chord():
    lines = (
        "C5:1 B4:1 C5:1 B4:1 C5:1",
        "E4:1 D4:1 E4:1 D4:1 E4:1",
        "G3:1 F3:1 G3:1 G3:1 G3:1",
        "C3:3 G2:1 C3:1",
    )
    assert found(score(*lines, beats=0)) == []


def test_only_a_triad_in_second_inversion_delays_a_dominant():
    for tenor, is_misspelt in (("G3", True), ("F3", False)):
        chords = f"{C}, Db3 G3 E4 Bb4, D3 {tenor} G4 B4, {C}"
        assert (("misspelling", 1) in found(exercise(chords), C_MAJOR)) == is_misspelt


def test_the_key_is_that_in_which_an_exercise_opens_and_closes():
    chords = f"{C}, B2 G#3 E4 D5, {AM}, {E}, {AM}, {DM}, {E}, {AM}, {DM}, {G7}, {C}"
    assert mark(exercise(chords)).key == C_MAJOR


@pytest.mark.parametrize(
    ("name", "chords"),
    [
        ("D Dorian", f"D3 F3 D4 A4, {G}, {AM}, {DM}, {C}, {G}, {AM}, D3 D4 F4 A4"),
        ("G Mixolydian", f"{G}, {C}, {G}, {F}, {C}, {DM}, {F}, {G}"),
        ("E Phrygian", f"E3 B3 E4 G4, {DM}, {AM}, {G}, {F}, {C}, D3 A3 D4 F4, E3 G#3 B3 E4"),
    ],
)
def test_a_modal_setting_may_end_with_its_third_or_fifth_on_top_or_a_picardy_third(name, chords):
    assert (
        mark(exercise(chords), ignore=PART_WRITING).summary == f"no faults in 8 chords, in {name}"
    )


def test_a_tied_note_that_fits_no_chord_is_named():
    lines = (
        "C5:1 C5:1~ C5:1 C5:1",
        "E4:1 F4:1 D4:1 E4:1",
        "G3:1 A3:1 G3:1 G3:1",
        "C3:1 F3:1 G3:1 C3:1",
    )
    (fault,) = mark(score(*lines), ignore=PART_WRITING).faults
    assert "no chord, and the soprano's C5 is held over and does not resolve." in fault.message


@pytest.mark.parametrize(
    ("chords", "words"),
    [
        (f"{F}, G2 G3 D4 C5-D5", "rises to D5 where a suspension would fall"),
        (f"F3 A3 F4 B4-B4, {F}, {G}", "is struck again before it moves to C5"),
    ],
)
def test_only_a_suspension_that_rises_is_said_to_rise(chords, words):
    (fault,) = mark(exercise(f"{C}, {chords}, {C}"), ignore=PART_WRITING).faults
    assert words in fault.message


def test_a_plain_minor_dominant_is_marked_unless_the_tune_is_modal_and_no_key_is_stated():
    chords = f"A2 E3 C4 A4, G2 G3 D4 B4, {C}, D3 F3 D4 A4, E3 E3 B3 G4, A2 E3 C4 A4"
    assert found(exercise(chords)) == [("unraised-leading-tone", 4)]
    assert found(exercise(PASSED["an Aeolian tune"]), A_MINOR) == [("unraised-leading-tone", 3)]


def test_chords_that_share_tied_notes_are_not_taken_for_ornaments():
    lines = (
        "C5:1~ C5:1 B4:1 C5:1",
        "E4:1 F4:1~ F4:1 E4:1",
        "G3:1 D4:1~ D4:1 C4:1",
        "C3:1 F3:1 G3:1 C3:1",
    )
    assert mark(score(*lines)).faults == []


def test_a_tie_does_not_excuse_a_note_that_fits_no_chord():
    lines = (
        "C5:1~ C5:1 D5:1 B4:1 C5:1",
        "E4:1 F4:1 D4:1 D4:1 E4:1",
        "G3:1~ G3:1 A3:1 G3:1 G3:1",
        "C3:1 A2:1 F3:1 G3:1 C3:1",
    )
    assert found(score(*lines, beats=0)) == [("no-chord", 1)]


@pytest.mark.parametrize("cadence", ["E3 E3 C4 A4, E3 E3 B3 G4", "F3 A3 D4 A4, E3 B3 D4 G4"])
def test_a_tonal_cadence_needs_its_leading_tone_though_no_other_chord_has_one(cadence):
    chords = parts(f"{AM}, G2 B3 D4 B4, {C}, D3 F3 D4 B4, {cadence}, A2 C3 C4 A4")
    assert found(score(*chords, key="<fifths>0</fifths>")) == [("unraised-leading-tone", 5)]


def test_a_cadential_six_four_is_stronger_than_its_resolution():
    def two_bars(first, second):
        return score(*map(" | ".join, zip(parts(first), parts(second), strict=True)), beats=3)

    six_four = "G2 G3 E4 C5"
    assert found(two_bars(f"{C}, {AM}, {F}", f"{six_four}, {G}, {C}")) == []
    assert found(two_bars(f"{C}, {F}, {six_four}", f"{G}, {G7}, {C}")) == [("six-four", 2)]


def test_a_key_that_the_analyser_finds_only_in_the_last_chord_holds_for_the_cadence():
    chords = f"{AM}, G2 B3 D4 B4, {C}, D3 F3 D4 B4, E3 E3 C4 A4, E3 E3 B3 G4, A2 E3 C4 A4"
    lines = (line.removesuffix(":1.0") + ":2" for line in parts(chords))
    assert mark(score(*lines, key="<fifths>0</fifths>")).key == A_MINOR


def test_a_named_mode_needs_no_leading_tone():
    chords = parts(f"{AM}, {DM}, E3 G3 E4 B4, {AM}")
    assert found(score(*chords, key="<fifths>0</fifths><mode>aeolian</mode>")) == []


def test_every_mark_ends_with_its_reason():
    (fault,) = mark(exercise(MARKED[1][2]), ignore=PART_WRITING).faults
    assert fault.message == f"The notes F–G–E–A make no chord. {REASONS['no-chord']}"


IN_C = f"{C}, F3 A3 D4 D5, G3 G3 E4 C5, {G7}, {C}"
IN_A = f"{AM}, D3 B3 F4 B4, {E}, F3 A3 C4 C5, B2 G#3 D4 D5, {AM}"


@pytest.mark.parametrize(
    ("chords", "text", "wrong"),
    [
        (IN_C, "I ii6 I6/4 V7 I", []),
        (IN_C, "I iib Ic V7 I", []),
        (IN_C, "I II6 I64 V7 I", []),
        (IN_C, "C:I ii⁶ V64 V7 I", []),
        (IN_C, "I ii I V I", [1, 2, 3]),
        (f"{IN_C}, E3 G3 C4 C5, {C}", "I ii I V I I I", []),
        (IN_C, "I IV I64 V7 I", [1]),
        (IN_C, "I ii I64 V I", [1, 3]),
        (IN_C, "I ii6 i64 V7 I", [2]),
        (f"{C}, {F}, G2 G3 D4 C5, {G}, {C}", "I IV V V I", []),
        (f"{C}, {F}, G2 G3 D4 C5, {G7}, {C}", "I IV V V7 I", []),
        (f"{C}, {F}, G2 G3 D4 C5, {G}, {C}", "I IV I V I", [2]),
        (IN_C, "I ii6 V V7 I", [2]),
        (IN_C, "I ii6 V . I", []),
        (IN_A, "i ii°6 V VI vii°6 i", []),
        (IN_A, "i ii6 V VI vii6 i", []),
        (IN_A, "I IIb V VI VIIb I", []),
        (IN_A, "i ii°6 v VI vii°6 i", [2]),
    ],
)
def test_numerals_are_compared_as_pupils_write_them(chords, text, wrong):
    words = enumerate(text.split())
    numerals = tuple(typed_numeral(QUARTER * n, word) for n, word in words if word != ".")
    music = replace(exercise(chords), symbols=numerals)
    for key in (None, A_MINOR if chords == IN_A else C_MAJOR):
        assert [onset for rule, onset in found(music, key) if rule == "wrong-numeral"] == wrong


@needs_shared
@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("check-clash", [(1, 4)]),
        ("check-no-leading-tone", [(1, 4)]),
        ("check-no-sharp", [(1, 3)]),
        ("check-misspelt", [(1, 3)]),
        ("check-wrong-note", [(1, 2)]),
        ("check-ends-on-64", [(1, 4)]),
        ("s2-minor", [(2, 3)]),
        ("s4-progression", [(1, 3), (2, 1), (2, 3)]),
        ("s1-classic", []),
        ("c1-clean", []),
    ],
)
def test_the_worked_exercises(name, places):
    file = SHARED.parent / "cases" / "open" / "exercises" / f"{name}.musicxml"
    assert [(f.bar, f.beat) for f in api.check(file, ignore=PART_WRITING).faults] == places


def kern(kind, labels):
    """The chords of `IN_C`, with a spine of labels beside the bass."""
    chords = ["C G e cc", "F A d dd", "G G e cc", "GG F d b", "C G e cc"]
    rows = [
        ["**kern", kind, "**kern", "**kern", "**kern"],
        *(
            [f"4{c[0]}", label, *(f"4{n}" for n in c[1:])]
            for c, label in zip(map(str.split, chords), labels.split(), strict=True)
        ),
        ["*-"] * 5,
    ]
    return "\n".join("\t".join(row) for row in rows).encode()


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "rule"),
    [
        ("**harm", "Ia iib Ic V7 I;", "I IV Ic V7 I", "wrong-numeral"),
        ("**text", "I ii6 I64 V7 I", "I IV I64 V7 I", "wrong-numeral"),
        ("**text", ". 6 6/4 7 .", ". 65 64 7 .", "wrong-figure"),
        ("**text", ". ⁶ 64 7 5/3", ". . 64 7 5/3", "wrong-figure"),
    ],
)
def test_labels_in_kern_and_in_lyrics(kind, right, wrong, rule):
    assert found(parse_score(kern(kind, right))) == []
    assert found(parse_score(kern(kind, wrong))) == [(rule, 1)]


@pytest.mark.parametrize(
    ("figure", "faults"), [("#", []), ("5/#", []), ("♮", [("wrong-figure", 2)])]
)
def test_figures_typed_as_text_under_the_bass(figure, faults):
    def words(text):
        kind = f"<direction-type><words>{text}</words></direction-type>"
        return f'<direction placement="below">{kind}</direction>'

    root = etree.fromstring(write_musicxml(exercise(f"{AM}, D3 B3 F4 B4, {E}, {AM}")))
    for note, text in zip(root.xpath("part[4]//note")[1:], ["6", figure], strict=False):
        note.addprevious(etree.fromstring(words(text)))
    assert found(parse_score(etree.tostring(root))) == faults
