"""Naming a WEKA classifier. Nothing here starts Java."""

import difflib
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from replication.errors import ReplicationError
from replication.learners import jars

PAPER_LEARNERS = ("NaiveBayes", "J48", "JRip", "NNge")
VOTE = "Vote"
VOTE_MEMBERS = ("J48", "JRip", "NNge")
BASELINES = ("ZeroR", "Markov")

# OneR, shown only the previous event, predicts the commonest successor of each value.
_MARKOV = (
    '-F "weka.filters.unsupervised.attribute.RemoveByName -V -E .*_n-1" '
    "-W weka.classifiers.rules.OneR"
)
_NNGE = "weka.classifiers.rules.NNge"
_CLASSIFIER_CLASS = re.compile(
    r"weka\.classifiers\.(bayes|functions|lazy|meta|misc|rules|trees)\.\w+"
)


@dataclass(frozen=True)
class Learner:
    """A classifier class and its options, as on WEKA's command line."""

    classname: str
    options: str = ""
    name: str = ""
    """What results call it: the short class name, then the options."""
    extra_jars: tuple[str, ...] = ()
    """The SHA-256 of each added jar that could have a part in it."""

    @classmethod
    def parse(cls, text: str, extra_jars: Sequence[Path] = ()) -> "Learner":
        """Read `J48`, `J48 -M 5` or `weka.classifiers.trees.J48 -M 5`."""
        word, options = [*text.strip().split(maxsplit=1), "", ""][:2]
        if word.lower() == "markov" and not options:
            return cls("weka.classifiers.meta.FilteredClassifier", _MARKOV, name="Markov")
        bundled = {_NNGE, *_classes_in(jars.bundled_jar())}
        added = {name for jar in extra_jars for name in _classes_in(jar)}
        classname = _find_class(word, bundled, added)
        short = classname.rpartition(".")[2]
        # A user's class keeps its package if its short name is taken.
        taken = short in _short_names() and _short_names()[short] != classname
        could_use_jars = bool(options) or classname not in bundled
        return cls(
            classname,
            options,
            name=f"{classname if taken else short} {options}".strip(),
            extra_jars=tuple(map(jars.sha256, extra_jars)) if could_use_jars else (),
        )

    @property
    def command(self) -> str:
        return f"{self.classname} {self.options}".strip()

    @property
    def is_classic(self) -> bool:
        """Whether it runs in WEKA 3.6.14: NNge, and any meta-classifier that wraps it."""
        return _NNGE in self.command

    @property
    def is_paper_vote(self) -> bool:
        """A bare `Vote` is the paper's vote of J48, JRip and NNge (section 4.1)."""
        return self.name == VOTE

    @property
    def identity(self) -> tuple[str, ...]:
        """Everything about the learner that can change a prediction."""
        if self.is_paper_vote:
            return tuple(part for member in vote_members() for part in member.identity)
        weka = jars.CLASSIC_SHA256 if self.is_classic else jars.bundled_sha256()
        return (self.command, weka, *self.extra_jars)


@cache
def vote_members() -> tuple[Learner, ...]:
    return tuple(map(Learner.parse, VOTE_MEMBERS))


@cache
def _classes_in(jar: Path) -> frozenset[str]:
    try:
        with zipfile.ZipFile(jar) as archive:
            entries = archive.namelist()
    except (OSError, zipfile.BadZipFile) as error:
        raise ReplicationError(f"{jar}: not a readable jar: {error}") from None
    return frozenset(
        entry.removesuffix(".class").replace("/", ".")
        for entry in entries
        if entry.endswith(".class") and "$" not in entry
    )


@cache
def _short_names() -> dict[str, str]:
    names = filter(_CLASSIFIER_CLASS.fullmatch, [_NNGE, *_classes_in(jars.bundled_jar())])
    return {name.rpartition(".")[2]: name for name in sorted(names)}


def _find_class(word: str, bundled: set[str], added: set[str]) -> str:
    if word in bundled or word in added:
        return word
    known = {name.rpartition(".")[2]: name for name in sorted(added)} | _short_names()
    by_lower_case = {short.lower(): name for short, name in known.items()}
    if found := known.get(word) or by_lower_case.get(word.lower()):
        return found
    near = difflib.get_close_matches(word.rpartition(".")[2], known, n=1)
    advice = f"did you mean {near[0]}?" if near else "give a WEKA class, such as J48"
    raise ReplicationError(f"unknown classifier {word!r}: {advice}")
