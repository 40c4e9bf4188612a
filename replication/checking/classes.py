"""Marking a class: a PDF for each pupil, and one table of pupils by rules."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from replication.checking.exercise import mark_file, marked_copy
from replication.checking.faults import RULES, require_rules
from replication.checking.marking import Marking
from replication.errors import ReplicationError, naming
from replication.files import csv_text, files_under, printable
from replication.output import RECORD, Job, OutputFolder
from replication.score.formats import ADVICE
from replication.score.io import MIDI_SUFFIXES, SUFFIXES
from replication.score.pitch import Key

TABLE = "class.csv"


class Submission(NamedTuple):
    """A pupil's file with its marking, or else the `error` that tells why it has none."""

    pupil: str
    """The file's path within the class, less its suffix."""
    file: Path
    marking: Marking | None
    error: str = ""


def mark_class(
    given: Sequence[Path],
    *,
    ignore: Collection[str],
    key: Key | None,
    pickup: Fraction | None,
    out: Path | None,
    force: bool,
) -> list[Submission]:
    require_rules(ignore)
    if not given:
        raise ReplicationError("no exercise is given")
    files = [file for path in given for file in (_handed_in(path) if path.is_dir() else [path])]
    folders = (os.path.abspath(path if path.is_dir() else path.parent) for path in given)
    root = Path(os.path.commonpath(list(folders)))
    pupils = _pupils(files, root)
    folder = out and OutputFolder(out, _job(given, root, pupils), force, inputs=files)
    if folder:
        # Only the table is sure to be written, since a bad file gets no PDF.
        folder.check({}, patterns=[TABLE])

    submissions, copies = [], {}
    for pupil, file in pupils.items():
        own_pickup = pickup if file.suffix.lower() in MIDI_SUFFIXES else None
        try:
            marking = mark_file(file, ignore=ignore, key=key, pickup=own_pickup, out=None)
            if folder:
                with naming(file):
                    copies[f"{pupil}.pdf"] = marked_copy(marking, pupil, ".pdf")
            submissions.append(Submission(pupil, file, marking))
        except ReplicationError as error:
            submissions.append(Submission(pupil, file, None, str(error)))
    if folder:
        # Excel needs the byte order mark to read a pupil's name as UTF-8.
        folder.write({TABLE: _table(submissions, ignore).encode("utf-8-sig"), **copies})
    return submissions


def _handed_in(folder: Path) -> list[Path]:
    """A folder's scores, and the files in other formats that pupils gave in place of one."""
    found = files_under(folder, {*SUFFIXES, *ADVICE})
    readable = {file.with_suffix("") for file in found if file.suffix.lower() in SUFFIXES}

    def is_own_output(file: Path) -> bool:
        places = (place for place in file.parents if place.is_relative_to(folder))
        return file.suffix == ".pdf" and any((place / RECORD).exists() for place in places)

    files = [
        file
        for file in found
        if file.suffix.lower() in SUFFIXES
        or not (file.with_suffix("") in readable or is_own_output(file))
    ]
    if not files:
        raise ReplicationError(f"{folder}: holds no scores")
    return files


def _pupils(files: Sequence[Path], root: Path) -> dict[str, Path]:
    """The files by their pupils' names. Two that would share a name keep their suffixes."""
    within = {Path(os.path.abspath(file)).relative_to(root): file for file in files}
    names: dict[str, Path] = {}
    stems = Counter(str(path.with_suffix("")).casefold() for path in within)
    for path, file in within.items():
        stem = path.with_suffix("")
        name = printable((stem if stems[str(stem).casefold()] == 1 else path).as_posix())
        while name in names:
            name += "_"
        names[name] = file
    return names


def _job(given: Sequence[Path], root: Path, pupils: Collection[str]) -> Job:
    """The same request, or one for at least the same pupils, may replace the earlier marks."""
    request = b"\0".join(sorted(os.fsencode(path.resolve()) for path in given))
    digest = hashlib.sha256(request).hexdigest()
    return Job("marks", printable(str(root.resolve())), dict.fromkeys(pupils, 1), digest)


def _table(submissions: Sequence[Submission], ignore: Collection[str]) -> str:
    """A row for each pupil. The counts of a file that could not be marked are empty."""
    rules = [rule for rule in RULES if rule not in ignore]
    rows: list[list[object]] = [["pupil", "error", "key", "chords", "faults", *rules]]
    for pupil, file, marking, error in submissions:
        row: list[object] = [pupil, printable(error.removeprefix(f"{file}: "))]
        if marking:
            counts = Counter(fault.rule for fault in marking.faults)
            row += [marking.key_name, marking.chords, counts.total()]
            row += [counts[rule] for rule in rules]
        rows.append(row + [""] * (len(rows[0]) - len(row)))
    return csv_text(rows)
