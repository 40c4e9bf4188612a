"""The manual: its links resolve, its figures are the results', and its tour prints as shown."""

import math
import re
import shlex
from urllib.parse import urlsplit

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from replication import api
from replication.generation.model.network import shipped
from replication.results.folder import load_results
from replication.studies.lichtenwalter2009 import controls
from tests.support import ROOT, replication

README, TOUR = ROOT / "README.md", ROOT / "docs/guides/tour.md"
INDEX = ROOT / "docs/README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *MANUAL]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """The address of every link and picture on a page."""
    for block in tokens(page):
        for token in [block, *(block.children or [])]:
            if token.type.startswith("html"):
                yield from re.findall(r'(?:src|href)="(.*?)"', token.content)
            yield from (token.attrs[name] for name in ("href", "src") if name in token.attrs)


def anchors(page):
    """GitHub names a heading in lower case, without punctuation and with hyphens for spaces."""
    blocks = tokens(page)
    headings = [
        "".join(child.content for child in blocks[place + 1].children)
        for place, block in enumerate(blocks)
        if block.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_index_leads_to_every_page():
    linked = {INDEX.parent / link for link in links(INDEX)}
    assert [page for page in MANUAL if page not in linked] == [INDEX]
    assert "docs/README.md" in links(README)


def results(name):
    return pd.read_csv(ROOT / "results" / f"{name}.csv")


def assert_says(page, *phrases):
    text = " ".join((ROOT / page).read_text(encoding="utf-8").split())
    assert [phrase for phrase in phrases if phrase not in text] == []


def assert_readme_says(*phrases):
    assert_says(README, *phrases)


def test_the_readmes_finding_has_the_measured_figures():
    chords = results("paper/accuracy").query("dataset.str.startswith('chord-')")
    mean = chords.groupby(["protocol", "classifier"])["mean"].mean()
    assert_readme_says(
        f"predicts {mean['paper', 'NNge']:.0f}% of chords",
        f"it predicts {mean['held-out', 'NNge']:.0f}%, where",
        f"a decision tree gets {mean['held-out', 'J48']:.0f}%",
        f"previous chord alone {mean['held-out', 'Markov']:.0f}%",
    )


def test_the_audits_controls_have_the_measured_figures():
    audit = (ROOT / "docs/findings/audit.md").read_text(encoding="utf-8")
    (section,) = controls.nnge_lead(load_results(ROOT / "results" / "paper"))
    rows = section.blocks[-1].rows
    for pitch, chord in zip(rows[:3], rows[3:], strict=True):
        assert f"| {pitch[1]} | {pitch[4]} ({pitch[6]}) | {chord[4]} ({chord[6]}) |" in audit
    assert_readme_says(f"from {float(rows[0][4])} points to {float(rows[1][4])}")

    gains = api.load_results(ROOT / "results" / "paper").information_gain
    task = gains["dataset"].str.partition("-")[0]
    means = gains.groupby(["attribute", task])[["bits", "shuffled"]].mean()
    shown = re.findall(r"^\| `(\S+)` for (\w+) \| (\S+) \| (\S+) \|$", audit, re.MULTILINE)
    assert shown
    for feature, predicted, *bits in shown:
        assert bits == [f"{each:.2f}" for each in means.loc[feature, predicted]]


def test_the_figures_on_composing_are_the_studys():
    ours = results("extended/music").query("path == 'whole'").set_index("system").loc["extended"]
    grade = results("extended/music").query("path == 'matched'").set_index("system").grade
    tests = results("extended/two-sample").set_index("system")
    auc, spread, rival = tests.auc, tests.spread, "peer/JS Fake Chorales"
    assert abs(auc[rival] - auc["extended"]) < 1.96 * math.hypot(*spread[[rival, "extended"]])
    assert len(shipped("bach")) == 13
    assert_readme_says("JS Fake Chorales, is within noise", "thirteen neural networks and no WEKA")
    assert_says(
        "docs/findings/proposals.md",
        *(f"| {auc[each]:.2f} | {grade[each]:.2f} |" for each in ("extended", rival, "Bach")),
        f"| {auc['paper']:.2f} | {grade['paper']:.0f} |",
        f"errors are {spread['extended']:.2f} and {spread[rival]:.2f}",
        f"None of the {ours.pieces} shares more than {ours.longest_copy} chords in a row",
    )


def test_the_figures_on_the_2003_paper_are_the_measured_ones():
    folds = results("harmony/harmony-folds").query("system == 'paper' and side == 'test'")
    counts = folds.groupby("data").sum(numeric_only=True)
    tonics, moods = counts.tonics / counts.pieces, counts.moods / counts.pieces
    assert_readme_says(f"for only {moods['pop909-20']:.1%} of songs")
    assert_says(
        "docs/findings/do-chong.md",
        f"on the draws, at {tonics['pop909-20']:.1%}",
        f"at {moods['pop909-20']:.1%}",
        f"rises to {moods['pop909']:.1%}",
    )


def test_the_analysers_figures_are_the_measured_ones():
    root = results("harmony/harmony-marks").groupby(["data", "system"]).root.mean()
    time = results("harmony/harmony-time").groupby(["data", "system"]).sum(numeric_only=True)
    rows = [
        f"| {100 * shares['default']:.1f} | {100 * shares[baseline]:.1f} by"
        for shares, baseline in [
            (root["chorales"], "templates"),
            ((time["root"] / time["time"])["nottingham"], "tonic"),
            ((time["root"] / time["time"])["hymnal"], "tonic"),
        ]
    ]
    # The strongest rivals on these two are other people's programs, which no results file holds.
    for shares in (root["pop909"], (time["all"] / time["time"])["classical"]):
        rows.append(f"| {100 * shares['default']:.1f} |")
    assert_says("docs/findings/analyser.md", *rows)


def fenced(page, language):
    return [block.content for block in tokens(page) if block.info == language]


def pattern_of(shown):
    """The lines that the tour shows, where `...` stands for any number of others."""
    lines = [r"(.*\n)*?" if line == "..." else re.escape(line) + r" *\n" for line in shown]
    return "".join(lines)


def test_the_tour_prints_what_it_shows(tmp_path):
    sessions = fenced(TOUR, "console")
    assert sessions
    for session in sessions:
        command, *shown = session.splitlines()
        arguments = shlex.split(command.removeprefix("$ replication "))
        printed = replication(*arguments, cwd=tmp_path).stdout
        assert re.fullmatch(pattern_of(shown), printed), f"{command}\n{printed}"
    (row,) = fenced(TOUR, "text")
    assert row in (tmp_path / "data" / "duration-3-4-soprano.arff").read_text(encoding="utf-8")
