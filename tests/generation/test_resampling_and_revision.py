"""What is done to a first draft: drawing its voices again, and searching again at its marks."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from replication.checking.faults import HARMONY_RULES
from replication.checking.marking import mark
from replication.corpus.chorales import Chorale
from replication.generation.composing import piece
from replication.generation.harmonizing import harmonization
from replication.generation.harmonizing.given import Keeping, find_given
from replication.generation.harmonizing.outlining import outline_for
from replication.generation.model.examples import analysed, outline_of
from replication.generation.model.method import Method
from replication.generation.model.network import shipped, stacked
from replication.generation.model.outline import Constraint, Texture, texture_of
from replication.generation.model.roots import root_rows
from replication.generation.model.two_sided import two_sided_rows
from replication.generation.model.window import look_ahead
from replication.generation.request import Request
from replication.generation.search.beam import GumbelNoise
from replication.generation.search.resampling import resampled
from replication.generation.search.revision import Draft, Reviser, SlotMark
from replication.score.io import parse_score, read_score, score_files
from replication.score.model import Credit, Meter
from replication.score.pitch import MODES, Key
from tests.support import score

C_MAJOR = Key(0, "major")


def outline_from(music, method=None):
    analysis = analysed(Chorale("", music, C_MAJOR))
    return outline_of(analysis, method or Method(), follows_tune=False)


@pytest.fixture(scope="module")
def chorale(chorale_paths):
    return outline_from(read_score(chorale_paths["347"]))


def redrawn(draft, seed=1):
    tune = draft.masked([0], planned=True)
    return resampled(tune, draft, shipped("bach"), Method(), GumbelNoise(seed, 1))


def same_rows(*rows):
    first, second = (stacked([each]) for each in rows)
    tables = zip(first, second, strict=True)
    return all((one[name] == other[name]).all() for one, other in tables for name in one)


@pytest.mark.parametrize("voice", [1, 2, 3])
def test_a_two_sided_row_sees_all_but_the_notes_to_be_drawn(chorale, voice):
    ahead = look_ahead(chorale)

    def rows_with_changed(slots, at):
        pitches, struck = chorale.pitches.copy(), chorale.struck.copy()
        pitches[slots, voice] += 1
        struck[slots, voice] ^= True
        draft = replace(chorale, pitches=pitches, struck=struck)
        return two_sided_rows(draft, ahead, np.array([at]), voice)

    for at in np.flatnonzero(ahead.is_offbeat)[1:12] - 1:
        plain = rows_with_changed([], at)
        assert same_rows(plain, rows_with_changed([at, at + 1], at))
        assert not same_rows(plain, rows_with_changed([at - 1], at))
        assert not same_rows(plain, rows_with_changed([at + 2], at))


def test_the_rows_of_roots_know_only_the_tune(chorale):
    assert same_rows(root_rows(chorale), root_rows(chorale.masked([0], planned=False)))


def test_resampling_keeps_the_tune_and_chords_and_mends_wrong_notes(chorale):
    on_pulse = np.flatnonzero(~look_ahead(chorale).is_offbeat)[2::5]
    pitches, struck = chorale.pitches.copy(), chorale.struck.copy()
    pitches[on_pulse, 2] += 1
    struck[1:] |= np.diff(pitches, axis=0) != 0
    made = redrawn(replace(chorale, pitches=pitches, struck=struck))
    assert (made.pitches[:, 0] == chorale.pitches[:, 0]).all()
    assert (made.chords == chorale.chords).all()
    assert (made.pitches[on_pulse, 2] == pitches[on_pulse, 2]).mean() < 0.2
    assert made.struck[1:][np.diff(made.pitches, axis=0) != 0].all()


def test_resampling_moves_each_voice_toward_its_own_planned_rate(chorale):
    walking, still = (
        texture_of(redrawn(replace(chorale, texture=Texture(0.1, 1 - bass, 0.3, bass, 0.1))))
        for bass in (0.9, 0.1)
    )
    assert walking.bass > still.bass
    assert still.alto > walking.alto


def test_revision_mends_a_fault_and_leaves_the_rest_alone():
    exercise = score(
        "E5:1 D5:1 C5:1 C5:1 | C5:1 B4:1 C5:1 E5:1 | D5:1 C5:1 D5:1 D5:1 | C5:4",
        "G4:1 G4:1 E4:1 F4:1 | G4:1 G4:1 G4:1 G4:1 | G4:1 F4:1 F4:1 G4:1 | E4:4",
        "C4:1 B3:1 A3:1 A3:1 | D4:1 D4:1 E4:1 C4:1 | B3:1 A3:1 A3:1 B3:1 | G3:4",
        "C3:1 G3:1 A3:1 F3:1 | G3:1 G2:1 C3:1 C3:1 | G3:1 F3:1 D3:1 G2:1 | C3:4",
    )
    given, method = find_given(exercise), harmonization.harmonizing_method("hymn")
    outline = outline_for(given, "hymn")
    whole = outline_from(exercise, method)
    made = replace(outline, pitches=whole.pitches, struck=whole.struck, chords=whole.chords)
    write = partial(harmonization._written, given, outline)
    never = np.zeros_like(made.struck)
    before = mark(write(made, 0 * made.pitches)).faults
    assert "parallel-fifths" in {fault.rule for fault in before}
    assert {fault.bar for fault in before} == {2, 3}

    draft = Reviser(outline, never, write, shipped("hymn"), method, GumbelNoise(1, 0)).finished(
        made
    )
    assert mark(draft.score).faults == draft.marks == []
    assert (draft.made.pitches[:2] == made.pitches[:2]).all()


def test_revision_removes_most_faults_of_harmony_from_new_pieces():
    def faults(**options):
        requests = [Request(Key(0, MODES[seed % 2]), Meter(4, 4), seed=seed) for seed in range(8)]
        pieces = (piece.compose(each, shipped("bach"), Method(**options)) for each in requests)
        return sum(fault.rule in HARMONY_RULES for each in pieces for fault in mark(each).faults)

    assert 3 * faults() < faults(revises=False)


def revised_hymn(tune):
    given, method = find_given(tune), harmonization.harmonizing_method("hymn")
    return harmonization.harmonize(given, shipped("hymn"), method)[0]


def test_an_aeolian_hymn_names_its_mode_so_that_check_asks_for_no_sharp():
    tune = score("A4:1 C5:1 B4:1 A4:1 | G4:1 A4:1 B4:2 | C5:1 D5:1 E5:1 A4:1 | C5:1 B4:1 A4:2")
    written = parse_score(score_files(revised_hymn(tune).score)[".musicxml"])
    assert (written.church_mode, written.key) == ("aeolian", Key(0, "minor"))
    assert {note.pitch.alter for voice in written.voices for note in voice.notes} == {0}
    assert "unraised-leading-tone" not in {fault.rule for fault in mark(written).faults}


def test_a_written_chord_outweighs_any_marks_and_a_changed_reprise_counts_as_one(chorale):
    root = int(chorale.pitches[3, 3] % 12)
    wanted = replace(
        chorale.masked([0], planned=False),
        constraints={3: Constraint((), frozenset(), root, root)},
        reprises={8: 1},
    )
    reviser = Reviser(wanted, *[None] * 5)

    def tally(*rules, bass=0, is_alike=True):
        pitches = chorale.pitches.copy()
        pitches[3, 3] += bass
        pitches[8] = pitches[1] + (not is_alike)
        marks = [SlotMark(5, SimpleNamespace(rule=rule)) for rule in rules]
        return reviser._tally(Draft(replace(chorale, pitches=pitches), None, None, marks))

    assert tally() < tally("overlap", "spacing") < tally("clash", "clash") < tally(bass=1)
    assert tally(is_alike=False) == tally("overlap")


FORMER_CREDITS = {
    (
        "composer",
        "Music: A, 1800.  Setting: B.\nFree.",
    ): "Music: A, 1800.  Original Setting: B.\nFree.",
    ("composer", "Music and Setting: A."): "Music and Original Setting: A.",
    ("rights", "Setting: B. Words copyright C."): "Original Setting: B. Words copyright C.",
    ("", "From Southern Harmony: 1835. Words: C."): "From Southern Harmony: 1835. Words: C.",
    ("arranger", "B"): "Original Setting: B",
}


@pytest.mark.parametrize(("credit", "text"), FORMER_CREDITS.items())
def test_new_voices_are_not_credited_to_the_former_arranger(credit, text):
    hymn = score("D5:4 | C5:4", "G4:4 | E4:4", "B3:4 | G3:4", "G2:4 | C3:4")
    hymn = replace(hymn, credits=(Credit(*credit),))
    (kept,) = find_given(hymn).score.credits
    assert kept.text == text
    assert kept.role != "arranger"
    assert find_given(replace(hymn, credits=(kept,))).score.credits == (kept,)
    for keeping in (Keeping(bars="1"), Keeping(voices=[0, 1, 2, 3])):
        assert find_given(hymn, keeping=keeping).score.credits == hymn.credits
