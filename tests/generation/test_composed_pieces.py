"""The extended method, with the shipped models and with others."""

from dataclasses import replace
from itertools import groupby, islice, pairwise

import pytest

from replication import grading
from replication.generation.composing import piece
from replication.generation.composing.piece import draw_plan
from replication.generation.model.method import Method, Proposals
from replication.generation.model.network import shipped
from replication.generation.request import Request, parse_meter
from replication.generation.search.beam import GumbelNoise
from replication.score.io import parse_score, read_score
from replication.score.model import SATB, Meter
from replication.score.musicxml.writer import write_musicxml
from replication.score.pitch import Key, parse_key
from replication.score.repeats import play_repeats
from replication.score.ties import merge_ties
from replication.theory.slices import slices_of
from tests.support import refusal, replication

PLAIN = Request(Key(0, "major"), Meter(4, 4), bars=8)
VARIED = [
    Request(parse_key(key, None), parse_meter(meter), bars, seed)
    for seed, (key, meter, bars) in enumerate(
        [
            ("C", "4/4", 8),
            ("F#m", "4/4", 7),
            ("Gb", "3/4", 9),
            ("Bbm", "3/2", 6),
            ("E", "6/8", 8),
            ("Dm", "5/4", 5),
            ("A", "2/2", 2),
            ("Em", "3/8", 1),
        ]
    )
]


def compose(requests, **options):
    return [piece.compose(request, shipped("bach"), Method(**options)) for request in requests]


def draw_plans(key, beats):
    return [
        draw_plan(key, beats, 16, shipped("bach"), Method(), GumbelNoise(seed, 1))
        for seed in range(60)
    ]


@pytest.fixture(scope="module")
def pieces():
    return compose(VARIED)


def faults(scores):
    return grading.summarise([grading.measure(score) for score in scores]).rates


def test_a_piece_has_the_key_meter_and_length_asked_for_and_reads_back(pieces):
    for request, score in zip(VARIED, pieces, strict=True):
        assert tuple(voice.name for voice in score.voices) == SATB
        assert {(bar.key, bar.meter) for bar in score.bars} == {(request.key, request.meter)}
        for voice in score.voices:
            lengths = [sum(note.duration for note in bar) for bar in score.notes_by_bar(voice)]
            assert lengths == [bar.duration for bar in score.bars]
            assert sum(lengths) == request.meter.bar_length() * request.bars
        assert parse_score(write_musicxml(score)) == score


def test_a_piece_closes_on_the_tonic_under_a_fermata(pieces):
    for request, score in zip(VARIED, pieces, strict=True):
        soprano, *_, bass = (voice.notes for voice in score.voices)
        assert soprano[-1].pitch.fifths == bass[-1].pitch.fifths == request.key.tonic
        assert all(voice.notes[-1].fermata for voice in score.voices)


def test_a_piece_ends_with_an_authentic_cadence_and_sounds_no_note_against_its_sharp(pieces):
    for request, score in zip(VARIED[:-1], pieces[:-1], strict=True):
        chords = [each.pitches for each in slices_of([merge_ties(v.notes) for v in score.voices])]
        names = [{pitch.fifths for pitch in chord} for chord in chords]
        assert not any(name + 7 in each for each in names for name in each)
        assert [pitch.midi for pitch in chords[-1]] == sorted(p.midi for p in chords[-1])[::-1]
        basses = [name for name, _ in groupby(chord[-1].fifths for chord in chords)]
        assert request.key.tonic + 1 in basses[-3:]


def test_no_plan_has_fermatas_in_four_bars_running():
    for seed in range(40):
        plan = draw_plan(Key(0, "major"), 5, 16, shipped("bach"), Method(), GumbelNoise(seed, 3))
        score = piece.laid_out(plan, Meter(5, 4)).score
        bars = {score.bar_index(note.end - 1) for note in score.voices[0].notes if note.fermata}
        assert not any(bars.issuperset(range(bar, bar + 4)) for bar in bars)


def test_plans_fill_their_bars_and_have_pickups_repeats_and_returns_as_bachs_do():
    plans = draw_plans(Key(1, "major"), beats=4)
    assert {sum(phrase.length for phrase in plan.phrases) for plan in plans} == {64}
    # Of the 365 chorales, 250 have a pickup and 153 a repeat sign.
    assert 30 <= sum(plan.pickup > 0 for plan in plans) <= 52
    assert 15 <= sum(any(phrase.repeats for phrase in plan.phrases) for plan in plans) <= 45
    returns = [(p.phrases[n.source], n) for p in plans for n in p.phrases if n.source >= 0]
    assert returns
    assert all((one.length, one.close) == (other.length, other.close) for one, other in returns)


def test_phrases_in_triple_time_have_bachs_lengths_and_not_those_of_common_time():
    plans = draw_plans(Key(0, "major"), beats=3)
    lengths = [phrase.length for plan in plans for phrase in plan.phrases]
    # Of Bach's 198 phrases in 3/4, 59% last twelve beats and 1% eight.
    assert lengths.count(12) / len(lengths) > 0.5
    assert lengths.count(8) / len(lengths) < 0.07


def test_a_repeat_leads_back_to_the_pickup_without_upsetting_the_meter():
    scores = (compose([replace(PLAIN, bars=10, seed=seed)])[0] for seed in range(40))
    repeated = list(islice((each for each in scores if any(bar.times for bar in each.bars)), 2))
    assert repeated
    for score in repeated:
        played = play_repeats(parse_score(write_musicxml(score)))
        assert played.bars[-1].end > score.bars[-1].end
        for bar, following in pairwise(played.bars):
            assert (bar.offset + bar.duration) % bar.meter.bar_length() == following.offset


def test_no_voice_sings_an_augmented_second(pieces):
    moves = {
        (abs(later.pitch.fifths - earlier.pitch.fifths), abs(later.pitch.midi - earlier.pitch.midi))
        for score in pieces
        for voice in score.voices
        for earlier, later in pairwise(voice.notes)
    }
    assert (2, 2) in moves
    assert (9, 3) not in moves


def test_the_rules_remove_faults_that_the_classifiers_alone_commit(pieces):
    hot = [replace(request, temperature=2) for request in VARIED[:3]]
    ruled, learned = faults(compose(hot)), faults(compose(hot, rules=False))
    assert ruled.parallels < learned.parallels / 3
    assert ruled.out_of_range == 0
    assert faults(pieces[:-2]).independent > 20


def test_a_seed_gives_the_same_piece_alone_or_in_a_batch_unless_nothing_is_drawn(pieces):
    cold = replace(PLAIN, temperature=0)
    again, other, *undrawn = compose([VARIED[0], PLAIN, cold, replace(cold, seed=2)])
    assert again == pieces[0]
    assert other.voices[0] != again.voices[0]
    assert undrawn[0].voices == undrawn[1].voices


def test_pieces_can_be_made_in_c_backward_and_in_one_rhythm():
    proposals = Proposals(registers=False, backward=True, own_rhythms=False)
    (score,) = compose([replace(PLAIN, key=Key(2, "major"))], proposals=proposals, revises=False)
    alto, tenor, bass = ([note.onset for note in voice.notes] for voice in score.voices[1:])
    assert alto == tenor == bass
    assert (score.key, score.voices[-1].notes[-1].pitch.step) == (Key(2, "major"), "D")


def test_a_weka_learner_and_the_users_corpus_take_the_place_of_the_shipped_ones(
    small_folder, tmp_path
):
    command = ["compose", "--method", "extended", "--bars", 4, "--corpus", small_folder]
    replication(*command, "--out", tmp_path / "network")
    replication(*command, "--classifier", "REPTree", "--out", tmp_path / "weka")
    scores = [read_score(tmp_path / name / "major-1.musicxml") for name in ("network", "weka")]
    scores += compose([replace(PLAIN, bars=4)])
    assert len({score.voices for score in scores}) == 3
    assert faults(scores).out_of_range == 0


def test_the_command_writes_musicxml_midi_and_svg(pieces, tmp_path):
    options = ["--key", "F#m", "--bars", 7, "--svg"]
    replication("compose", "--method", "extended", *options, "--out", tmp_path)
    assert read_score(tmp_path / "minor-1.musicxml") == pieces[1]
    assert len(read_score(tmp_path / "minor-1.mid").voices) == 4
    assert "Chorale in F# minor" in (tmp_path / "minor-1.svg").read_text(encoding="utf-8")


def test_an_impossible_meter_is_refused_before_any_work(tmp_path):
    out = tmp_path / "pieces"
    assert "7/3" in refusal("compose", "--method", "extended", "--meter", "7/3", "--out", out)
    assert not out.exists()
