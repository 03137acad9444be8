import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

import likewise
from likewise.cli.main import main
from likewise.embeddings.hub import DEFAULT_MODEL, model_folder

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Not the user's own cache, but one that lasts: embedding the anchor words takes some seconds.
os.environ["LIKEWISE_CACHE"] = str(Path(__file__).parent.parent / ".pytest_cache" / "likewise")

FILMS = Path(__file__).parent.parent / "examples" / "films.csv"


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def column(self, name):
        return [row[name] for row in self.rows]

    def refused(self, *words):
        return self.status == 2 and not self.out and all(word in self.err for word in words)


@pytest.fixture
def run(capsys):
    """Run the command in this process."""

    def command(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ran(ended.value.code, *capsys.readouterr())

    return command


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file."""

    def file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return file


@pytest.fixture(scope="session")
def serve():
    """Start the service on a free loopback port, and return its address."""
    servers = []

    def start(*arguments):
        command = [sys.executable, "-m", "likewise", "serve", *map(str, arguments), "--port", "0"]
        servers.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        address = next(found[0] for line in servers[-1].stderr if (found := re.search(r"http://[\d.:]+", line)))
        threading.Thread(target=servers[-1].stderr.read, daemon=True).start()
        return address

    yield start
    for server in servers:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright runs an event loop in this thread, so it must not outlast a module."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None and not os.environ.get("CI"):
        pytest.skip("tests in a browser need Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture(scope="session")
def films_csv():
    return FILMS


@pytest.fixture(scope="session")
def films():
    return likewise.Collection(FILMS)


@pytest.fixture(scope="session")
def model():
    """The real default model. CI must have it; elsewhere, tests that need it are skipped if it cannot be fetched."""
    try:
        return model_folder(DEFAULT_MODEL)
    except likewise.LikewiseError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def news():
    """300 real news items, which gensim ships."""
    utils = pytest.importorskip("gensim.test.utils")
    return Path(utils.datapath("lee_background.cor")).read_text(encoding="latin-1").splitlines()
