import io
import zipfile

import pytest

from replication.errors import ReplicationError
from replication.score.io import read_score
from replication.score.model import SATB, Meter
from replication.score.musicxml.document import MAX_BYTES
from replication.score.musicxml.reader import read_musicxml
from replication.score.pitch import Key
from replication.score.texture import four_parts
from tests.support import backup, forward, measure, musicxml, note, score, spelled

TUNE = musicxml("G4:1 | F#4:2 Bb4:2~ | Bb4:1 r:2", title="Größe")


def zipped(content, name="score.xml"):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        rootfile = f'<container><rootfiles><rootfile full-path="{name}"/></rootfiles></container>'
        file.writestr("META-INF/container.xml", rootfile)
        file.writestr("score.xml", content)
    return archive.getvalue()


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\r\n{TUNE}'.encode(encoding)


def test_spelling_ties_rests_key_and_meter():
    read = read_musicxml(TUNE.encode())
    assert spelled(read) == "G4:1 F#4:2 Bb4:2~ Bb4:1 r:2"
    assert (read.title, read.key, read.bars[0].meter) == ("Größe", Key(0, "major"), Meter(4, 4))


@pytest.mark.parametrize(
    "content",
    [
        TUNE.encode("utf-8-sig"),
        declared("utf-16"),
        declared("iso-8859-1"),
        zipped(TUNE),
        zipped(declared("utf-16")),
        TUNE.replace("<duration>", "<!-- a comment --><duration> ").encode(),
    ],
    ids=["bom", "utf-16", "latin-1", "zip", "zipped utf-16", "comments"],
)
def test_however_it_was_saved_and_whatever_its_extension(content, tmp_path):
    (tmp_path / "a.xml").write_bytes(content)
    assert read_score(tmp_path / "a.xml") == read_musicxml(TUNE.encode())


def test_length_tells_a_pickup_and_a_split_bar():
    bars = score("C4:1 | C4:4 | C4:3 | C4:1 | C4:2 | C4:4 | C4:3").bars
    assert [bar.offset for bar in bars] == [576, 0, 0, 576, 0, 0, 0]


def test_durations_finer_than_192_ticks_stay_exact():
    read = score("{<attributes><divisions>5</divisions></attributes>} C4:1 D4:4 E4:15")
    assert read.resolution == 960
    assert [each.duration for each in read.voices[0].notes] == [192, 768, 2880]


def test_grace_notes_take_no_time_and_cue_notes_are_silent():
    grace = note("D4:1").replace("<note>", "<note><grace/>").replace("<duration>1</duration>", "")
    cue = note("E4:2").replace("<note>", "<note><cue/>")
    assert spelled(score(f"{{{grace}}} C4:1 {{{cue}}} F4:1")) == "C4:1 r:2 F4:1"


def test_a_forward_that_pads_the_last_bar_is_no_rest():
    assert spelled(score(f"C4:2 {forward(2)} | D4:3 {forward(1)}")) == "C4:2 r:2 D4:3"


def test_a_whole_rest_lasts_as_long_as_its_bar():
    read = score("r:4 | r:4 | C5:3", "G4:1 | r:4 | E4:3", beats=3)
    assert spelled(read) == "r:1 r:3 C5:3"


def test_a_transposing_instrument_reads_at_sounding_pitch():
    in_b_flat = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    read = score(f"{{<attributes>{in_b_flat}</attributes>}} C5:2 F#4:2")
    assert (spelled(read), read.key) == ("Bb4:2 E4:2", Key(-2, "major"))


@pytest.mark.parametrize("mode", ["", "<mode>none</mode>", "<mode>dorian</mode>"])
def test_a_mode_that_the_file_does_not_give_stays_unknown(mode):
    assert score("C4:4", key=f"<fifths>-1</fifths>{mode}").key == Key(-1, None)


def test_timewise_scores_read_like_partwise_ones():
    timewise = "".join(
        f'<measure number="{number}"><part id="A">{measure(upper)}</part>'
        f'<part id="B">{measure(lower)}</part></measure>'
        for number, (upper, lower) in enumerate([("E4:4", "C3:4"), ("D4:4", "G2:4")])
    )
    read = read_musicxml(f"<score-timewise>{timewise}</score-timewise>".encode())
    assert [spelled(read, 0), spelled(read, 1)] == ["E4:4 D4:4", "C3:4 G2:4"]


def test_closed_score_with_voices_chords_and_a_unison():
    upper = f"E4:2/2 F4:2/2 {backup(4)} C5:4 | G4:4 +B4:4 | C5:4"
    lower = "C3:4 +G3:4 | G2:4 +D4:4 | C3:4 +E4:4"
    read = four_parts(score(upper, lower))
    assert [spelled(read, place) for place in range(4)] == [
        "C5:4 B4:4 C5:4",
        "E4:2 F4:2 G4:4 C5:4",
        "G3:4 D4:4 E4:4",
        "C3:4 G2:4 C3:4",
    ]


def test_parts_listed_from_the_bass_up_are_put_in_order():
    read = score("C3:4", "G3:4", "E4:4", "C5:4")
    assert [(voice.name, spelled(read, place)) for place, voice in enumerate(read.voices)] == list(
        zip(SATB, ["C5:4", "E4:4", "G3:4", "C3:4"], strict=True)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (TUNE[:-40].encode(), "line 1, column"),
        (b"<html/>", "root element is <html>"),
        (b"<score-partwise/>", "no <part>"),
        (zipped(TUNE)[:-30], "damaged zip"),
        (zipped(TUNE, "other.xml"), "holds no 'other.xml'"),
        (TUNE.replace(">2<", ">two<").encode(), "Part 0, bar 2: <duration> should be a number"),
        (TUNE.replace(">F<", ">H<").encode(), "bar 2: <step> should be a letter"),
        (TUNE.replace("<alter>1", "<alter>0.5").encode(), "bar 2: microtones"),
        (TUNE.replace("<divisions>1", "<divisions>0").encode(), "bar 1: <divisions>"),
        (musicxml("C4:4 | C4:4", "C3:4").encode(), "Part 1 has 1 bars, but Part 0 has 2"),
        (musicxml("B9:4").encode(), "bar 1: B9 lies outside the range"),
        (b"<?xml version='1.0' encoding='UTF-16'?><score-partwise/>", "saved in 8 bits"),
        (b"<a>" * 500 + b"</a>" * 500, "depth"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_score_gets_one_line_with_file_and_place(content, message, tmp_path):
    (tmp_path / "bad.mxl").write_bytes(content)
    with pytest.raises(ReplicationError) as refusal:
        read_score(tmp_path / "bad.mxl")
    assert str(refusal.value).startswith(str(tmp_path / "bad.mxl"))
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("pack", [bytes, zipped])
def test_size_limits(pack, tmp_path):
    (tmp_path / "big.mxl").write_bytes(pack(b" " * (MAX_BYTES + 1)))
    with pytest.raises(ReplicationError, match="limit of 32 MiB"):
        read_score(tmp_path / "big.mxl")


def test_external_entities_are_never_read(tmp_path):
    (tmp_path / "secret").write_text("private")
    doctype = f'<!DOCTYPE score-partwise [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    read = read_musicxml((doctype + musicxml("C4:4", title="Hymn &x;")).encode())
    assert read.title == "Hymn"
