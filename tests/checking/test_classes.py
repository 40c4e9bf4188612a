"""`check FOLDER --out DIR` gives each pupil a PDF, and the teacher a table."""

import csv
import json

import pytest
from lxml import etree

from replication import api
from replication.errors import ReplicationError
from tests.checking.test_marking import CADENCE, parts
from tests.support import musicxml, refusal, replication

FAULTY = musicxml(*parts(CADENCE))
CLEAN = musicxml(*parts("C3 G3 E4 C5, F3 A3 F4 C5, G3 G3 D4 B4, C3 G3 E4 C5"))


@pytest.fixture
def homework(tmp_path):
    files = {
        "Zoë.musicxml": FAULTY,
        "ben/ex.xml": CLEAN,
        "cy.xml": "<",
        "di.mscz": "x",
        "a.txt": "",
    }
    for name, text in files.items():
        (tmp_path / "class" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "class" / name).write_text(text, encoding="utf-8")
    return tmp_path / "class"


def table(out):
    lines = (out / "class.csv").read_text(encoding="utf-8-sig").splitlines()
    return {row["pupil"]: row for row in csv.DictReader(lines)}


def pdfs(out):
    return {path.relative_to(out).as_posix() for path in out.rglob("*.pdf")}


def test_bad_files_stop_no_others_and_stand_in_the_table(homework, tmp_path):
    out = tmp_path / "marked"
    done = replication("check", homework, "--out", out, "--json", "--ignore", "range", status=1)
    assert [len(json.loads(line)["faults"]) for line in done.stdout.splitlines()] == [1, 0]
    assert "cy.xml" in done.stderr
    assert pdfs(out) == {"Zoë.pdf", "ben/ex.pdf"}
    rows = table(out)
    assert {pupil: row["parallel-fifths"] for pupil, row in rows.items()} == {
        "Zoë": "1",
        "ben/ex": "0",
        "cy": "",
        "di": "",
    }
    assert "MuseScore" in rows["di"]["error"]
    assert "range" not in rows["di"]


def test_marking_again_replaces_only_its_own_work(homework):
    out = homework / "marked"
    api.check_class(homework, out=out)
    (homework / "ben" / "ex.xml").unlink()
    assert [work.pupil for work in api.check_class(homework, out=out)] == ["Zoë", "cy", "di"]
    assert pdfs(out) == {"Zoë.pdf"}
    with pytest.raises(ReplicationError, match="an earlier run"):
        api.check_class(homework / "cy.xml", out=out)
    (out / "Zoë.pdf").write_bytes(b"with the teacher's notes")
    assert "Zoë.pdf, which changed" in refusal("check", homework, "--out", out)
    assert (out / "Zoë.pdf").read_bytes() == b"with the teacher's notes"
    api.check_class(homework, out=out, force=True)
    assert (out / "Zoë.pdf").read_bytes().startswith(b"%PDF")


def test_files_of_one_name_stay_apart(homework):
    (homework / "Zoë.xml").write_text(CLEAN, encoding="utf-8")
    assert [work.pupil for work in api.check_class(homework)][:2] == ["Zoë.musicxml", "Zoë.xml"]


def test_a_class_needs_scores_and_a_folder_to_write_to(homework, tmp_path):
    assert "names one file" in refusal("check", homework, "--out", tmp_path / "all.pdf")
    (tmp_path / "empty").mkdir()
    assert "holds no scores" in refusal("check", tmp_path / "empty")


def test_parallels_are_joined_by_a_line_in_each_voice(homework, tmp_path):
    for name in ("a.musicxml", "a.svg"):
        api.check(homework / "Zoë.musicxml", out=tmp_path / name)
    joined = etree.parse(tmp_path / "a.musicxml").xpath("//note[notations/slide]/pitch/step/text()")
    assert joined == ["G", "A", "C", "D"]
    assert len(etree.parse(tmp_path / "a.svg").xpath("//*[contains(@class, 'gliss')]")) == 2


def test_a_marked_copy_is_valid_musicxml(homework, tmp_path, schema):
    api.check(homework / "Zoë.musicxml", out=tmp_path / "a.musicxml")
    schema.assertValid(etree.parse(tmp_path / "a.musicxml"))
