"""Each weight of the search makes a fault score worse than its correction, in every style.

The real search is forced along a passage, with one weight on and with all off. The cases do not
mention the weights' sizes, so they hold after any tuning but fail if a weight is set to 0.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import log_softmax

from replication.checking.faults import HARMONY_RULES, RULES, Fault
from replication.corpus.labels import pitch_from_label
from replication.generation.composing import piece
from replication.generation.harmonizing import harmonization
from replication.generation.harmonizing.given import find_given
from replication.generation.harmonizing.guiding import with_guide
from replication.generation.harmonizing.harmonization import harmonize
from replication.generation.harmonizing.outlining import outline_for
from replication.generation.model.features import MOVES, VOICE_ORDER, class_of
from replication.generation.model.method import Method
from replication.generation.model.network import shipped
from replication.generation.model.outline import Constraint, Outline
from replication.generation.model.plan import PiecePlan, PlannedPhrase
from replication.generation.model.slots import HALFWAY, ON_PULSE, Slot, cut
from replication.generation.model.vocabulary import (
    CHORD_QUALITIES,
    CHORDS,
    UNSET_CHORD,
    chord_number,
)
from replication.generation.request import Request
from replication.generation.search import voices
from replication.generation.search.beam import Beam, GumbelNoise
from replication.generation.search.revision import SlotMark, avoiding
from replication.generation.search.texture import USUAL_TEXTURE
from replication.generation.search.weights import COLUMNS, WEIGHTS
from replication.score.model import QUARTER, Meter
from replication.score.pitch import Key
from replication.theory.beats import strength
from tests.support import score

C_MAJOR = Key(0, "major")
ALL, TUNES, BACH, HYMN, NEW = (
    COLUMNS,
    ("bach", "hymn"),
    ("compose", "bach"),
    ("hymn",),
    ("compose",),
)


class Stepwise:
    """Prefers small moves, and chords with low numbers."""

    def log_probabilities(self, rows):
        logits = -np.arange(CHORDS) / 40 if rows.classes == CHORDS else -np.abs(MOVES) / 1.0
        return np.tile(log_softmax(logits), (rows.size, 1)).astype(np.float32)


CLASSIFIERS = dict.fromkeys(["tune", "chord", "voice"], Stepwise()) | {
    "root": shipped("hymn")["root"]
}


class Forced(Beam):
    """Takes the given chords and notes in turn, and adds up their scores."""

    def __init__(self, choices):
        super().__init__(1, GumbelNoise(0, 0))
        self.choices, self.total = iter(choices), 0.0

    def extend(self, log_probs, penalty):
        label = 0 if log_probs.shape[1] == 1 else next(self.choices)
        if isinstance(label, tuple):
            voice, midi, is_struck = label
            label = int(class_of(midi - self.past.notes[0, voice, 0], is_struck))
        self.total += float(log_probs[0, label]) - penalty(0, label)
        return np.array([0]), np.array([label])


def method_with(column, *names):
    style, ablated = "hymn" if column == "hymn" else "bach", frozenset(WEIGHTS) - set(names)
    return Method(style=style, strict=column != "compose", ablated=ablated, beam=2, revises=False)


def midi_of(note):
    return pitch_from_label(note.strip("!~")).midi


def chord_of(text):
    root, _, quality = text.strip("+").partition(":")
    return chord_number(midi_of(f"{root}4"), quality or "maj")


def parsed(passage):
    """An outline and the choices that complete it.

    Bars part phrases, and commas slots. A slot has a chord, and notes from the bass up. `+` marks a
    slot off the pulse, `!` a settled note, and `~` a held one.
    """
    phrases = [[text.split() for text in each.split(",")] for each in passage.split("|")]
    slots, pulses = [], 0
    for number, phrase in enumerate(phrases):
        for place, (chord, *_) in enumerate(phrase):
            is_off = chord.startswith("+")
            beat, pulses = (pulses - is_off) % 4, pulses + (not is_off)
            timing = slots[-1].end if slots else 0, QUARTER // 4 if is_off else 2 * QUARTER, QUARTER
            in_bar = 4, beat, strength(beat, 1, 4), HALFWAY if is_off else ON_PULSE
            in_piece = number, len(phrases) - 1 - number, place, len(phrase) - 1 - place
            slots.append(Slot(*timing, False, C_MAJOR, *in_bar, *in_piece, is_sung=True))
    outline, choices = Outline.blank(slots), []
    for index, (chord, *notes) in enumerate(slot for phrase in phrases for slot in phrase):
        choices.append(chord_of(chord))
        outline.must_strike[index] = not any("~" in note for note in notes)
        for voice in VOICE_ORDER:
            note = notes[3 - voice]
            if "!" in note:
                outline.pitches[index, voice], outline.struck[index, voice] = midi_of(note), True
                outline.names[index, voice] = pitch_from_label(note.strip("!")).fifths
            else:
                choices.append((voice, midi_of(note), "~" not in note))
    return outline, choices


def passage_score(monkeypatch, passage, method, unlike=(), **settled):
    outline, choices = parsed(passage)
    beam = Forced(choices)
    monkeypatch.setattr(voices, "Beam", lambda *_: beam)
    voices.search(replace(outline, **settled), CLASSIFIERS, method, None, unlike)
    return beam.total


def tune_score(monkeypatch, tune, method):
    """A note for each pulse of two phrases, which are to reach A4 and E5 and end on G4 and C5."""
    phrases = [PlannedPhrase(7, 1, 0, -1, False, *ends, 0) for ends in [(67, 69), (72, 76)]]
    plan, notes = PiecePlan(C_MAJOR, 4, 0, USUAL_TEXTURE, phrases), tune.replace("|", "").split()
    laid_out = piece.laid_out(plan, Meter(4, 4))
    sung = [(notes[s.onset // QUARTER], s) for s in cut(laid_out, (), is_florid=True)]
    beam = Forced((0, midi_of(note), s.phase == ON_PULSE and "~" not in note) for note, s in sung)
    monkeypatch.setattr(piece, "Beam", lambda *_: beam)
    piece.compose_tune(plan, laid_out, CLASSIFIERS, method, None)
    return beam.total


def written(*, root=0, bass=None, needed=(0, 4), is_new=True):
    """A C major chord that the user has written in the first slot."""
    return {"constraints": {0: Constraint((0, 4, 1), frozenset(needed), root, bass, is_new)}}


C, C6, G, G7 = "C C3 G3 E4 C5", "C E3 G3 C4 C5", "G G2 G3 D4 B4", "G:7 G2 F3 D4 B4"
F, AM, THIN = "F F3 A3 F4 C5", "A:min A2 A3 E4 C5", "C C3 G3 G4 C5"
EARLIER = replace(parsed(C)[0], chords=np.array([0]), pitches=np.array([[72, 64, 55, 48]]))

# For each weight: the styles that have it, a fault, its correction, and any other settings.
PASSAGES = {
    "parallel-fifths": (ALL, f"{C}, D:min D3 A3 F4 A4", f"{C}, D:min D3 F3 D4 A4"),
    "parallel-octaves": (ALL, f"{C}, D:min D3 F3 F4 D5", f"{C}, D:min D3 F3 D4 A4"),
    "disguised-parallels": (
        ALL,
        f"{C}, +C C3 B3 E4 C5, D:min D3 A3 F4 A4",
        f"{C}, +C C3 G3 E4 B4, D:min D3 F3 D4 A4",
    ),
    "hidden-fifths": (ALL, f"{C}, A:min A2 A3 C4 E4", f"{C}, {AM}"),
    "hidden-octaves": (ALL, f"{C6}, G G2 B3 D4 G4", f"{C6}, {G}"),
    "crossing": (ALL, "C C3 G4 E4 C5", C),
    "overlap": (ALL, f"{C}, F F3 F4 A4 C5", f"{C}, {F}"),
    "spacing": (ALL, "C C3 G3 C4 E5", C),
    "range": (ALL, "C C3 G3 E3 C5", C),
    "missing-third": (ALL, THIN, C),
    "doubled-leading-tone": (ALL, "G G2 B3 D4 B4", G),
    "doubled-seventh": (ALL, "G:7 G2 F3 F4 B4", G7),
    "unresolved-leading-tone": (ALL, f"{G}, C C3 G3 E4 G4", f"{G}, {C}"),
    "unresolved-seventh": (ALL, f"{G7}, {C}", f"{G7}, C C3 E3 E4 C5"),
    "augmented-interval": (ALL, f"{F}, E E3 B3 G#4 B4", f"{F}, E E3 G#3 E4 B4"),
    "wide-leap": (ALL, f"{G}, {F}", f"G G3 G3 D4 B4, {F}"),
    "false-relation": (ALL, f"{C}, E E3 B3 G#4 B4", f"{C}, E E3 G#3 E4 B4"),
    "clash": (ALL, "E E3 G#3 G4 B4", "E E3 G#3 E4 B4"),
    "unraised-leading-tone": (BACH, f"G:min G2 G3 D4 Bb4, {C}", f"{G}, {C}"),
    "backward-progression": (ALL, f"{G}, {F}", f"{G}, {AM}"),
    "diminished-root-position": (ALL, "B:dim B2 F3 D4 D5", "B:dim D3 F3 D4 B4"),
    "parallels-between-phrases": (ALL, f"{C} | D:min D3 A3 F4 A4", f"{C} | D:min D3 F3 D4 A4"),
    "parallels-across-repeat": (
        ALL,
        f"{C}, {G}, D:min D3 A3 F4 A4",
        f"{C}, {G}, D:min D3 F3 D4 A4",
        {"jumps": {2: [0]}},
    ),
    "overlap-between-phrases": (TUNES, f"{C} | F F3 F4 A4 C5", f"{C} | {F}"),
    "augmented-between-phrases": (ALL, f"{F} | E E3 B3 G#4 B4", f"{F} | E E3 G#3 E4 B4"),
    "tessitura": (TUNES, "C C3 G3 E4 A5", C),
    "thin-chord": (ALL, "C C3 E3 E4 C5", C),
    "non-chord-tone": (HYMN, f"C C3 G3 F4 C5, {G}", f"{C}, {G}"),
    "leap-at-dissonance": (ALL, f"{C}, +C C3 G3 A4 C5", f"{C}, +C C3 G3 F4 C5"),
    "six-four": (ALL, f"C G2 G3 E4 C5, {G}", f"{C6}, {G}"),
    "leap-at-six-four": (ALL, f"C G2 G3 E4 C5, {F}", f"C G2 G3 E4 C5, {G}"),
    "inverted-downbeat": (HYMN, f"{C6}, {G}", f"{C}, {G}"),
    "offbeat-chord-change": (HYMN, f"{C}, +{AM}", f"{C}, +{C}"),
    "unusual-opening": (ALL, f"{AM}, {G}", f"{C}, {G}"),
    "cadence-not-triad": (ALL, f"{G7} | {C}", f"{G} | {C}"),
    "dissonant-cadence": (ALL, "C C3 G3 F4 C5", C),
    "inverted-cadence": (ALL, f"{C6} | {C}", f"{C} | {C}"),
    "crossed-cadence": (NEW, "C C3 G4 E4 C5", C),
    "no-cadence": (NEW, f"{AM}, {C}", f"{G}, {C}", {"chords": np.array([UNSET_CHORD, 0])}),
    "weak-penultimate": (ALL, f"G B2 G3 D4 G4, {C}", f"{G}, {C}"),
    "final-not-triad": (ALL, "C:7 C3 Bb3 E4 G4", C),
    "wrong-final-chord": (ALL, f"{G}, {AM}", f"{G}, {C}"),
    "inverted-final": (ALL, C6, C),
    "unplanned-chord": (ALL, f"{C}, {F}", f"{C}, {G}", {"chords": np.array([UNSET_CHORD, 70])}),
    "settled-note-outside-cadence": (ALL, f"{C[:-2]}D5!", "G G2 B3 G4 D5!"),
    "settled-note-outside-chord": (TUNES, f"{C[:-2]}D5!, {C}", f"G G2 B3 G4 D5!, {C}"),
    "chromatic-clash": (TUNES, "E E3 G#3 E4 B4!, G G2 B3 D4 G4!", f"{G}!, G G2 B3 D4 G4!"),
    "semitone-to-settled-note": (TUNES, f"C C3 G3 E4 E4 | {G}!", f"{C} | {G}!"),
    "chord-against-symbol": (TUNES, AM, C, written()),
    "chord-against-figure": (TUNES, AM, C, written(root=None, bass=0)),
    "constraint-at-onset": (TUNES, "C C3 A3 E4 C5", C, written()),
    "constraint-after-onset": (TUNES, "C C3 A3 E4 C5", C, written(is_new=False)),
    "constraint-loses-note": (TUNES, THIN, C, written(is_new=False)),
    "clashing-passing-notes": (TUNES, "C C3 A3 E4 B4", "C C3 A3 F4 C5", written(is_new=False)),
    "incomplete-inversion": (TUNES, "C E3 C4 E4 C5", C6, written(bass=4)),
    "unwritten-inversion": (TUNES, f"{C6}, {G}", f"{C}, {G}", written()),
    "unwritten-inverted-cadence": (TUNES, C6, C, written()),
    "improbable-note-share": (TUNES, "C C3 G3 E4 G5", "C C3 G3 E4 E5", written()),
    "reprise-new-chord": (HYMN, f"{C}, {AM}", f"{C}, {C}", {"reprises": {1: 0}}),
    "reprise-new-note": (HYMN, f"{C}, {C6}", f"{C}, {C}", {"reprises": {1: 0}}),
    "same-as-alternative": (TUNES, C, AM, {"unlike": [EARLIER]}),
    "same-as-redone": (ALL, C, C6, {"avoided": {0: [72, 64, 55, 48]}}),
    "improbable-choice": (NEW, "C C3 G3 E4 G5", "C E3 B3 E4 A4"),
    "texture-gain": (BACH, f"{C}, +C C3~ G3~ E4~ C5~", f"{C}, +C C3~ G3~ F4 C5~"),
}

TUNE = "E4 F4 G4 A4 G4 F4 A4 G4 | A4 B4 C5 D5 E5 E5 D5 C5"

# For each weight: a passage of `TUNE`, and the fault that replaces it.
TUNE_FAULTS = {
    "tune-above-peak": ("G4 A4 G4", "G4 B4 G4"),
    "tune-misses-peak": ("E5 E5", "C5 D5"),
    "tune-misses-close": ("G4 |", "A4 |"),
    "tune-awkward-leap": ("F4 G4 A4", "F4 G#4 A4"),
    "tune-leaps-to-final": ("D5 C5", "E5 C5"),
    "tune-loop": ("A4 B4 C5 D5 E5 E5 D5", "D5 E5 D5 E5 D5 E5 D5"),
    "no-cadence": ("D5 C5", "C5 C5"),
}


def cases(table):
    return [(name, column) for name, (columns, *_) in table.items() for column in columns]


def assert_fault_costs_more(score_of, fault, correction, on, off):
    costs = [score_of(each, off) - score_of(each, on) for each in (fault, correction)]
    assert costs[0] > costs[1] + 0.01


@pytest.mark.parametrize(("name", "column"), cases(PASSAGES))
def test_a_fault_scores_worse_than_its_correction(monkeypatch, name, column):
    _, fault, correction, *settled = PASSAGES[name]

    def score_of(passage, method):
        return passage_score(monkeypatch, passage, method, **dict(*settled))

    assert_fault_costs_more(
        score_of, fault, correction, method_with(column, name), method_with(column)
    )


@pytest.mark.parametrize("column", TUNES)
def test_a_chord_is_worse_if_it_makes_a_fault_of_the_users_own_leap(monkeypatch, column):
    off = method_with(column, "leap-at-dissonance")
    on = method_with(column, "leap-at-dissonance", "settled-note-fault-share")
    fault, correction = f"{C}!, F F3 A3 F4 E5!", f"{C}!, C C3 G3 G4 E5!"
    assert_fault_costs_more(
        lambda *args: passage_score(monkeypatch, *args), fault, correction, on, off
    )


@pytest.mark.parametrize("name", TUNE_FAULTS)
def test_a_fault_in_a_new_tune_scores_worse_than_its_correction(monkeypatch, name):
    fault, correction = TUNE.replace(*TUNE_FAULTS[name]), TUNE
    on, off = method_with("compose", name), method_with("compose")
    assert_fault_costs_more(
        lambda *args: tune_score(monkeypatch, *args), fault, correction, on, off
    )


@cache
def given_tune(tune="E4:1 F4:1 G4:1 A4:1 | G4:1 F4:1 E4:1 D4:1 | C4:4", key=C_MAJOR):
    return find_given(score(tune), key)


def chord_costs(given, column, *names):
    method = method_with(column, *names)
    return with_guide(outline_for(given, method.style), given, CLASSIFIERS, method).chord_costs


@pytest.mark.parametrize("column", TUNES)
def test_an_unexpected_root_costs_more_than_the_tonic_under_the_last_note(column):
    costs = chord_costs(given_tune(), column, "unexpected-root")[-1]
    assert costs[chord_of("F")] > costs[chord_of("C")]


def test_lead_sheets_make_a_hymns_prior_plainer():
    without, mixed = (
        chord_costs(given_tune(), "hymn", "unexpected-root", *names).mean(axis=0)
        for names in ([], ["lead-sheet-share"])
    )
    tonic, others = chord_of("C"), [chord_of("D:min"), chord_of("E:min"), chord_of("A:min")]
    assert mixed[others].mean() - mixed[tonic] > without[others].mean() - without[tonic]


def test_a_modal_hymn_is_not_given_a_leading_tone():
    modal = given_tune("A4:1 G4:1 A4:1 C5:1 | B4:1 G4:1 A4:2", Key(0, "minor"))
    costs = chord_costs(modal, "hymn", "outside-mode")[0]
    assert costs[chord_of("E")] > costs[chord_of("E:min")]


@pytest.mark.parametrize("column", TUNES)
def test_a_later_alternative_still_pays_for_an_unexpected_root(monkeypatch, column):
    outlines = []

    def search(outline, *arguments, unlike):
        outlines.append(outline)
        return voices.search(outline, *arguments, unlike)

    monkeypatch.setattr(harmonization, "search", search)
    method = method_with(column, "unexpected-root", "alternative-prior-share")
    harmonize(given_tune(), CLASSIFIERS, method, count=2)
    first, second = (each.chord_costs[-1] for each in outlines)
    assert first[chord_of("F")] > second[chord_of("F")] > second[chord_of("C")]


@pytest.mark.parametrize("column", ALL)
def test_a_chord_that_check_marks_costs_more_in_the_next_search(column):
    outline = parsed(f"{G}, {F}")[0]
    made = replace(outline, chords=np.array([chord_of("G"), chord_of("F")]))
    fault = Fault("backward-progression", 2, 1, 3, ("bass",), "")
    costs = avoiding(
        outline, made, [SlotMark(1, fault)], method_with(column, "marked-chord")
    ).chord_costs
    assert not costs[0].any()
    assert costs[1, chord_of("F")] == costs[1, chord_of("F") + CHORD_QUALITIES.index("maj7")] > 0
    assert costs[1, chord_of("G")] == costs[1, chord_of("F") + CHORD_QUALITIES.index("min")] == 0


@pytest.mark.parametrize("column", ALL)
def test_the_seed_matters(column):
    method = method_with(column, "temperature-share")

    def voices_of(seed):
        if column == "compose":
            request = Request(C_MAJOR, Meter(4, 4), bars=2, seed=seed)
            return piece.compose(request, CLASSIFIERS, method).voices
        return harmonize(given_tune(), shipped(method.style), method, seed=seed, temperature=3)[
            0
        ].score.voices

    assert voices_of(1) != voices_of(2)


def test_every_weight_is_tested_in_every_style_that_has_it():
    others = dict.fromkeys(TUNE_FAULTS, (NEW,)) | {
        "settled-note-fault-share": (TUNES,),
        "unexpected-root": (TUNES,),
        "lead-sheet-share": (HYMN,),
        "outside-mode": (HYMN,),
        "alternative-prior-share": (TUNES,),
        "temperature-share": (ALL,),
        "marked-chord": (ALL,),
    }
    used = {(n, c) for n, row in WEIGHTS.items() for c, w in zip(COLUMNS, row, strict=True) if w}
    assert used <= set(cases(PASSAGES | others))


def test_every_rule_of_part_writing_has_a_weight():
    assert set(RULES) - set(HARMONY_RULES) <= set(WEIGHTS)
