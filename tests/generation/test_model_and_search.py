"""The parts of the extended method, each against a result that is known some other way."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from replication.corpus.chorales import Chorale
from replication.generation.model import fitting
from replication.generation.model.examples import analysed, harmony_examples, outline_of
from replication.generation.model.method import Method, Proposals
from replication.generation.model.network import Examples, Rows, stacked
from replication.generation.model.plan import plan_of
from replication.generation.model.slots import phrases_of
from replication.generation.model.vocabulary import chord_in_key, chord_number
from replication.generation.search.beam import Beam, GumbelNoise
from replication.generation.search.voices import search
from replication.score.io import read_score
from replication.score.pitch import Key, note_name
from replication.theory.chords import spell
from tests.support import score

C_MAJOR = Key(0, "major")
CADENCE = (
    "E5:1 D5:0.5 C5:0.5 D5:2 | C5:4",
    "G4:1 A4:1 G4:2 | G4:4",
    "C4:1 C4:1~ C4:0.5 B3:0.5 B3:1 | E4:4",
    "C3:1 F3:1 G3:2 | C3:4",
)


def outline_from(parts):
    return outline_of(analysed(Chorale("", score(*parts), C_MAJOR, is_certain=True)), Method())


def test_a_suspension_is_a_note_held_into_a_chord_that_lacks_it():
    outline = outline_from(CADENCE)
    assert outline.pitches[2:6, 2].tolist() == [60, 60, 60, 59]
    assert outline.struck[2:6, 2].tolist() == [True, False, False, True]
    assert outline.chords[5] == chord_number(7, "maj")


FOUR_BARS = "E4:1 F4:1 G4:1 F4:1 | " * 3 + "D4:1.5 C4:0.5 C4:2"


@pytest.mark.parametrize(
    ("tune", "beats", "pulse", "notes"),
    [
        ("C4:1 D4:1 E4:1 F4:1 | E4:1 D4:1 G4:2 | A4:1 G4:1 F4:1 E4:1 | D4:2 C4:2", 4, 1, [7, 6]),
        ("C4:2 D4:2 | E4:2 F4:1 E4:1 | D4:2 C4:2", 4, 2, [7]),
        ("C4:2 D4:1 | E4:2 F4:1 | G4:2 r:1 | F4:2 E4:1 | D4:3 | C4:3", 3, 1, [5, 4]),
        ("E4:1 F4:1 G4:1 F4:1 | " * 3 + "E4:1.5 D4:0.5 D4:2 | " + FOUR_BARS, 4, 1, [15, 15]),
    ],
)
def test_a_tune_without_fermatas_gets_a_pulse_and_lines(tune, beats, pulse, notes):
    read, pulses, phrases = phrases_of(score(tune, beats=beats))
    assert list(map(read.quarters, pulses.values())) == [pulse]
    assert list(map(len, phrases)) == notes


def test_the_plan_of_a_chorale_is_the_one_in_its_score(chorale_paths):
    piece = analysed(Chorale("", read_score(chorale_paths["347"]), C_MAJOR))
    plan = plan_of(outline_of(piece, Method(), follows_tune=False), piece.score.bars)
    assert (str(plan.key), plan.beats, plan.pickup) == ("A major", 4, 1)
    assert [phrase.length for phrase in plan.phrases] == [8, 8, 8, 8, 8, 12]
    assert [phrase.repeats for phrase in plan.phrases] == [False, True, False, False, False, False]


def test_a_row_knows_nothing_of_later_voices_or_slots():
    outline = outline_from(CADENCE)
    changed = outline.pitches.copy()
    changed[5:, 2] += 5  # The tenor is the last to be chosen.
    changed[6:, [1, 3]] -= 2
    (_, ours), (_, theirs) = (
        harmony_examples([each], Method(), augmented=False)
        for each in (outline, replace(outline, pitches=changed))
    )
    is_early = np.tile(np.arange(len(outline.slots)) <= 5, 3)
    for own, other in zip(ours.rows, theirs.rows, strict=True):
        assert all((own[name][is_early] == other[name][is_early]).all() for name in own)
    assert (ours.labels[is_early] != theirs.labels[is_early]).sum() == 1


class Oracle:
    """Knows the class of every row that it has been shown, and of no other."""

    def __init__(self, examples):
        keys = self.keys(examples.rows)
        self.known = dict(zip(keys, examples.labels.tolist(), strict=True))

    def keys(self, rows):
        rows = stacked([rows])
        tables = [*rows.columns.values(), *rows.candidates.values()]
        return [b"".join(table[row].tobytes() for table in tables) for row in range(rows.size)]

    def log_probabilities(self, rows):
        labels = [self.known[key] for key in self.keys(rows)]
        return np.where(np.eye(rows.classes)[labels], 0, -99).astype(np.float32)


@pytest.mark.parametrize("backward", [False, True])
def test_the_search_asks_the_very_rows_that_training_made(backward):
    outline = outline_from(CADENCE)
    method = Method(proposals=Proposals(backward=backward), beam=1, rules=False, revises=False)
    chords, voices = map(Oracle, harmony_examples([outline], method, augmented=False))
    tune = outline.masked([0], planned=False)
    made = search(tune, {"chord": chords, "voice": voices}, method, GumbelNoise(1, 0))
    assert (made.pitches == outline.pitches).all()
    assert (made.struck == outline.struck).all()
    assert (made.chords == outline.chords).all()


@pytest.mark.parametrize(
    ("key", "root", "kind", "names"),
    [
        (Key(0, "minor"), 8, "dim7", "G# B D F"),
        (Key(0, "minor"), 10, "maj", "Bb D F"),
        (Key(0, "major"), 11, "7", "B D# F# A"),
        (Key(3, "minor"), 1, "maj", "C# E# G#"),
        (Key(-6, "major"), 11, "maj", "Cb Eb Gb"),
    ],
)
def test_chords_are_spelled_for_their_key(key, root, kind, names):
    chord = chord_in_key(chord_number(root, kind), key)
    assert " ".join(map(note_name, chord.names)) == names
    assert spell(60 + root, chord.names, key).fifths == chord.root


@given(arrays(float, (2, 1, 12), elements=st.floats(0, 4), unique=True), st.integers(1, 8))
def test_the_lazy_search_keeps_what_an_exhaustive_one_would(numbers, width):
    costs, penalties = numbers
    _, kept = Beam(width, GumbelNoise(0, 0)).extend(
        -costs, lambda row, label: penalties[row, label]
    )
    totals = (costs + penalties)[0]
    assert sorted(totals[kept]) == pytest.approx(sorted(totals)[:width])


@pytest.mark.parametrize(("temperature", "share"), [(0, 1), (0.5, 0.9), (1, 0.75)])
def test_draws_follow_the_tempered_distribution(temperature, share):
    noise, log_probs = GumbelNoise(1, temperature), np.log([[0.75, 0.25]])
    drawn = Counter(Beam(1, noise).extend(log_probs, lambda *_: 0)[1].item() for _ in range(1000))
    assert drawn[0] / 1000 == pytest.approx(share, abs=0.07)


def test_the_network_learns_a_candidate_feature_and_applies_it_to_classes_that_never_had_it():
    def examples(targets):
        is_target = np.arange(6) == targets[:, None]
        rows = Rows({"constant": np.zeros_like(targets)}, {"target": is_target.astype(int)})
        return Examples(rows, targets, targets)

    network = fitting.fit(
        examples(np.arange(200) % 3), fitting.Hyperparameters(8, 10, 0.1, rate=0.02)
    )
    unseen = examples(np.arange(3, 6))
    chances = np.exp(network.log_probabilities(unseen.rows))
    assert (chances[np.arange(3), unseen.labels] > 0.9).all()


def test_the_gradients_are_the_slopes_of_the_loss_that_the_network_gives():
    generator = np.random.default_rng(0)
    rows = Rows(
        {"a": generator.integers(3, size=(9, 2))}, {"b": generator.integers(4, size=(9, 5))}
    )
    labels = generator.integers(5, size=9)
    network = fitting.fit(
        Examples(rows, labels, labels), fitting.Hyperparameters(6, 40, 0, rate=0.05)
    )
    inputs, places = network.inputs(rows), network.outputs(rows)
    gradients = fitting._gradients(network.arrays, inputs, places, labels, 0, generator)

    def loss(name, change):
        moved = replace(network, arrays={**network.arrays, name: network.arrays[name] + change})
        return -moved.log_probabilities(rows)[np.arange(9), labels].mean()

    for name, gradient in gradients.items():
        step = 1e-5 * generator.normal(size=gradient.shape)
        slope = (loss(name, step) - loss(name, -step)) / 2
        assert slope == pytest.approx((gradient * step).sum(), rel=0.05, abs=1e-8)
