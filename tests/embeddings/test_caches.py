"""A cache that is damaged, full or not writable costs time and nothing else."""

import errno
import runpy

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

from likewise.embeddings import cache

TEXTS = [f"text {n}" for n in range(40)]


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Declare and call a kernel as a new process would, and say whether it had to be compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    source = tmp_path / "double.py"
    source.write_text("from likewise.compiled import kernel\n@kernel\ndef double(x):\n    return 2 * x\n")

    def call():
        double = runpy.run_path(str(source), run_name=__name__)["double"]
        assert double(21) == 42
        return bool(double.stats.cache_misses)

    return call


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 16]) + content[at + 1 :]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-9], lambda b: flipped(b, len(b) - 30), bytes.upper])
def test_a_damaged_kernel_is_compiled_again_once(compiles, tmp_path, suffix, damage):
    assert compiles() and not compiles()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert compiles() and not compiles()


def test_kernels_run_on_a_full_disk(compiles, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert compiles() and compiles()


@pytest.fixture
def computed(tmp_path, monkeypatch):
    """Ask the embedding cache for some texts, check its answer, and return those that it lacked."""
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path))

    def ask(texts):
        lacked = []

        def work(missing):
            lacked.extend(missing)
            yield [(text, text.encode() * 100) for text in missing]

        assert cache.cached("topic", texts, work) == [text.encode() * 100 for text in texts]
        return lacked

    return ask


def test_an_entry_with_a_flipped_bit_is_computed_again(computed, tmp_path):
    assert computed(TEXTS) == TEXTS
    path = tmp_path / "embeddings.sqlite"
    path.write_bytes(flipped(path.read_bytes(), path.read_bytes().rindex(b"text 39" * 100) + 50))
    assert computed(TEXTS) == ["text 39"] and not computed(TEXTS)


def test_a_damaged_file_heals(computed, tmp_path):
    computed(TEXTS)
    path = tmp_path / "embeddings.sqlite"
    whole = path.read_bytes()
    places = [*range(16, 110, 3), *range(3950, 4120, 5), *np.random.default_rng(0).integers(len(whole), size=30)]
    for damaged in (b"", b"no database" * 99, whole[:5000], *(flipped(whole, at) for at in places)):
        path.write_bytes(damaged)
        computed(TEXTS)
        computed(TEXTS)
        assert not computed(TEXTS)


def test_the_oldest_entries_make_room(computed, tmp_path, monkeypatch):
    batches = [[f"{n} {text}" for text in TEXTS[:10]] for n in range(60)]
    for number, batch in enumerate(batches):
        if number == 30:  # the file is by now past this limit
            monkeypatch.setattr(cache, "MOST_BYTES", 150_000)
        computed(batch)
    assert (tmp_path / "embeddings.sqlite").stat().st_size <= 150_000
    assert not computed(batches[-1] + batches[-5]) and computed(batches[30]) == batches[30]
