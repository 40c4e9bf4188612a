import os
import shutil

import pytest
from hypothesis import settings
from lxml import etree
from playwright.sync_api import sync_playwright

from replication.corpus.corpus import build_corpus
from replication.corpus.export import arff_files
from replication.corpus.options import CorpusOptions
from replication.corpus.sources import chorales, find_sources
from replication.engine import resources
from replication.engine.resources import Resources
from replication.engine.workers import LocalPool
from replication.learners.weka import jars
from replication.learners.weka.jvm import JavaOptions
from tests.support import SHARED, replication, require_program

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Short chorales in 4/4, of both modes and of different settings, some with repeats.
SHORT_CHORALES = "6.6 9.7 13.6 26.6 33.6 40.3 48.3 55.5 66.6 86.6 104.6 110.7 151.5 165.6"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests compute everything afresh. Only the NNge jar comes from the user's cache."""
    base = tmp_path_factory.getbasetemp()
    # The processes of a parallel run have their folders side by side, and share one cache.
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    cache.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(jars.CLASSIC_SETTING, str(jars.classic_jar()))
        patch.setenv("REPLICATION_CACHE", str(cache))
        yield cache


class WarmPool(LocalPool):
    """Real workers, which outlive the run that started them."""

    executor = None

    def start(self):
        if self.executor is None or self.executor._flags.broken:
            super().stop()
            self.executor = super().start()
        return self.executor

    def stop(self):
        pass

    def enlarge(self):
        return False


@pytest.fixture(scope="session", autouse=True)
def warm_workers(private_cache):
    """Runs with the default Java share their workers, since starting one takes a second or two."""
    pools = {}

    def pool(java, jobs):
        if java != JavaOptions():
            return LocalPool(java, jobs)
        return pools.setdefault(jobs or 1, WarmPool(java, jobs or 1))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resources, "LocalPool", pool)
        yield
    for each in pools.values():
        LocalPool.stop(each)


@pytest.fixture(scope="session")
def chorale_paths():
    return {source.path.stem.removeprefix("bwv"): source.path for source in chorales()}


@pytest.fixture(scope="session")
def paper_corpus():
    return build_corpus(find_sources(CorpusOptions()), CorpusOptions())


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory, chorale_paths):
    folder = tmp_path_factory.mktemp("hymns")
    for number in SHORT_CHORALES.split():
        shutil.copy(chorale_paths[number], folder)
    return folder


@pytest.fixture(scope="session")
def small_corpus(small_folder):
    options = CorpusOptions(folder=small_folder)
    return build_corpus(find_sources(options), options)


@pytest.fixture(scope="session")
def small_arff(tmp_path_factory, small_corpus):
    folder = tmp_path_factory.mktemp("arff")
    for name, content in arff_files(small_corpus).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="session")
def engine(warm_workers):
    with Resources().engine() as running:
        yield running


@pytest.fixture(scope="session")
def small_run(tmp_path_factory, small_folder):
    """The results folder of a quick `run_all` on the short chorales, and what it printed."""
    out = tmp_path_factory.mktemp("results") / "run"
    return out, replication("run-all", "--quick", "--corpus", small_folder, "--out", out)


@pytest.fixture(scope="module")
def browser():
    chromium = require_program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="session")
def schema():
    if not SHARED.is_dir():
        pytest.skip("needs the MusicXML schema")
    folder = SHARED / "musicxml-4.0-xsd"

    class Beside(etree.Resolver):
        def resolve(self, url, _public_id, context):
            return self.resolve_filename(str(folder / url.rpartition("/")[2]), context)

    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Beside())
    return etree.XMLSchema(etree.parse(folder / "musicxml.xsd", parser))
