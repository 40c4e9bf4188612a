"""Other programs' files, where the folder of public test files is at hand."""

from collections import Counter

import music21
import pytest

from replication.errors import ReplicationError
from replication.score.io import SUFFIXES, read_score
from replication.score.model import SATB
from replication.score.texture import four_parts
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def scores_in(*folders):
    return sorted(
        path for name in folders for path in (SHARED / name).rglob("*") if path.suffix in SUFFIXES
    )


@pytest.mark.parametrize("path", scores_in("satb"), ids=lambda path: path.name)
def test_a_hymn_reads_into_four_voices_with_music21s_pitches_and_onsets(path):
    ours = read_score(path)
    theirs = music21.converter.parse(path, forceSource=True, storePickle=False)
    assert tuple(voice.name for voice in four_parts(ours).voices) == SATB
    assert Counter(
        (ours.quarters(note.onset), note.pitch.midi)
        for voice in ours.voices
        for note in voice.notes
        if note.pitch
    ) == Counter(
        (note.offset, pitch.midi)
        for note in theirs.flatten().getElementsByClass(["Note", "Chord"])
        if not note.duration.isGrace and not isinstance(note, music21.harmony.Harmony)
        for pitch in note.pitches
    )


def test_the_suites_are_refused_only_for_microtones_and_malformed_xml():
    refused = {}
    for path in scores_in("musicxml-testsuite", "exporter-samples"):
        try:
            read_score(path, repeats=True)
        except ReplicationError as error:
            refused[path.name[:4]] = (
                "microtones" if "microtones" in str(error) else str(error).split(": ")[1]
            )
    assert refused == {
        "01d-": "microtones",
        "01f-": "microtones",
        "32ad": "not well-formed XML",
        "test": "not well-formed XML",
    }
