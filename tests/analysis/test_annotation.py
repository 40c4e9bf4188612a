"""An analysis in the user's formats: their own MusicXML, and RomanText."""

import io
import re
import zipfile

import pytest
from lxml import etree
from music21 import converter, harmony, roman

from replication import api
from replication.accompaniment.files import AccompanimentRequest, accompany
from replication.analysis.analysis import Analysed, read_music
from replication.analysis.export.annotation import annotated_files
from replication.analysis.export.romantext import write_romantext
from replication.errors import ReplicationError
from replication.score.musicxml.document import unzip
from replication.score.musicxml.reader import read_musicxml
from replication.score.pitch import Key
from replication.theory.chords import QUALITIES
from replication.theory.spans import Analysis, ChordSpan, KeySpan
from replication.theory.written import written_harmony
from tests.support import musicxml

C_MAJOR, G_MINOR = Key(0, "major"), Key(-2, "minor")
CLOSES = '{<barline><repeat direction="backward"/></barline>}'
SCORE = musicxml(
    f"G4:1 | C5:4 | B4:1 C5:2 {CLOSES} | D5:1 | E5:2 | C5:4 | G4:4",
    f"r:1 | C3:2 +E3:2 G3:2 | G2:3 {CLOSES} | B2:1 | C3:2 | F3:4 | G2:4",
)
EDGES = [0, 1, 2.5, 5, 6, 6.5, 8, 9, 10, 11, 11.25, 12, 13, 14, 15, 15.5, 16, 17, 18, 19]


def span(place, quality):
    """Every quality in turn, every other one inverted. No figure inverts a suspension."""
    root = (3, 7, 2)[place % 3]
    bass = QUALITIES[quality][place % 2 if "sus" not in quality else 0]
    return ChordSpan(EDGES[place], EDGES[place + 1], root, quality, (root + bass) % 12)


CHORDS = [span(*each) for each in enumerate(QUALITIES)]
ANALYSIS = Analysis(C_MAJOR, CHORDS, [KeySpan(0, 11, C_MAJOR), KeySpan(11, 19, G_MINOR)])
EXPECTED = [(chord.start, set(chord.tones), chord.bass) for chord in CHORDS]


def annotate(content, labels="both", **options):
    analysed = Analysed(read_music(content), ANALYSIS)
    return annotated_files(content, analysed, labels, **options)[0]


def timewise(text):
    root = etree.fromstring(text.encode())
    turned = etree.Element("score-timewise")
    turned.append(root.find("part-list"))
    for column in zip(*root.iterfind("part"), strict=True):
        measure = etree.SubElement(turned, "measure", column[0].attrib)
        for content in column:
            etree.SubElement(measure, "part", content.getparent().attrib).extend(content)
    return etree.tostring(turned, encoding="unicode")


def as_saved(text, encoding):
    """The file with a declaration, a comment, indents and Windows line ends."""
    body = etree.tostring(etree.fromstring(text.encode()), encoding="unicode", pretty_print=True)
    head = f"<?xml version='1.0' encoding='{encoding}'?>\n<!-- <note> by Fauré -->\n"
    return (head + body).replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
@pytest.mark.parametrize("text", [SCORE, timewise(SCORE)], ids=["partwise", "timewise"])
def test_taking_the_labels_out_again_leaves_the_users_own_text(text, encoding):
    original = as_saved(text, encoding)
    annotated = annotate(original)[".musicxml"].decode(encoding)
    bare, count = re.subn(r"(?s)<(harmony|direction)\b.*?</\1>\s*", "", annotated)
    assert (bare, count) == (original.decode(encoding), 2 * len(CHORDS))
    assert "\n" not in annotated.replace("\r\n", "")


def test_music21_reads_each_symbol_and_numeral_at_its_place():
    top, lowest = converter.parseData(
        annotate(SCORE.encode())[".musicxml"], format="musicxml"
    ).parts
    symbols = top.flatten()[harmony.ChordSymbol]
    assert [(s.offset, set(s.pitchClasses), s.bass().pitchClass) for s in symbols] == EXPECTED
    assert [each.offset for each in lowest.flatten()["TextExpression"]] == EDGES[:-1]


def test_symbols_over_a_transposing_part_are_in_its_own_pitch():
    clarinet = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    content = SCORE.replace("</attributes>", f"{clarinet}</attributes>", 1).encode()
    annotated = annotate(content, "symbols")[".musicxml"]
    assert etree.fromstring(annotated).findtext(".//root-step") == "F"
    chords = written_harmony(read_musicxml(annotated), []).chords
    assert [{7 * name % 12 for name in each.names} for each in chords] == [e[1] for e in EXPECTED]


def test_music21_reads_the_romantext_back_to_the_same_chords_at_the_same_places():
    text = write_romantext("two\nlines", Analysed(read_music(SCORE.encode()), ANALYSIS))
    numerals = converter.parseData(text, format="romantext").flatten()[roman.RomanNumeral]
    struck = [each for each in numerals if each.lyric]
    assert [(n.offset, set(n.pitchClasses), n.bass().pitchClass) for n in struck] == EXPECTED


def test_a_zipped_chorale_stays_zipped_and_is_engraved(chorale_paths, tmp_path):
    path = chorale_paths["269"]
    frame = api.chord_chart(path, annotate=tmp_path, romantext=tmp_path, svg=True).frame
    annotated = (tmp_path / path.name).read_bytes()
    before, after = (zipfile.ZipFile(io.BytesIO(each)) for each in (path.read_bytes(), annotated))
    assert after.namelist() == before.namelist()
    assert read_musicxml(annotated) == read_musicxml(path.read_bytes())
    assert unzip(annotated)[1].count(b'font-style="normal">') >= len(frame)
    assert "G: I" in (tmp_path / f"{path.stem}.svg").read_text(encoding="utf-8")
    numerals = converter.parse(tmp_path / f"{path.stem}.rntxt").flatten()[roman.RomanNumeral]
    assert {each.offset for each in numerals} >= set(frame["start"])

    # Labels that a score already has are not added again, and the input is never replaced.
    api.chord_chart(tmp_path / path.name, annotate=tmp_path / "again")
    assert unzip((tmp_path / "again" / path.name).read_bytes()) == unzip(annotated)
    with pytest.raises(ReplicationError, match="--annotate"):
        api.chord_chart(path, svg=True)


@pytest.mark.parametrize("suffix", [".musicxml", ".mxl"])
def test_labels_and_the_piano_part_satisfy_the_schema(schema, chorale_paths, suffix):
    content = unzip(chorale_paths["269"].read_bytes())[1]
    accompanied, _ = accompany(
        annotate(content)[".musicxml"], AccompanimentRequest(suffix, pattern="broken")
    )
    schema.assertValid(etree.fromstring(unzip(accompanied)[1] if suffix == ".mxl" else accompanied))
