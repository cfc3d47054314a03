import os
import sys
import time
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphkb.store import cache

ARRAYS = {"odd": np.arange(3, dtype=np.int8), "none": np.empty(0), "wide": np.linspace(0, 1, 9)}


def test_arrays_come_back_as_they_were_saved(tmp_path):
    cache.save(tmp_path / "entry", {"at": [1, "x"]}, ARRAYS)
    stamp, arrays = cache.load(tmp_path / "entry")
    assert stamp == {"at": [1, "x"]}
    assert {name: (a.dtype, a.tolist()) for name, a in arrays.items()} == {
        name: (a.dtype, a.tolist()) for name, a in ARRAYS.items()
    }


@given(data=st.data())
def test_any_damage_is_noticed(tmp_path, data):
    path = tmp_path / "entry"
    cache.save(path, 1, ARRAYS)
    content = bytearray(path.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        content[at] ^= data.draw(st.integers(1, 255))
    else:
        del content[at:]
    path.write_bytes(content)
    assert cache.load(path) is None


def test_a_cache_that_cannot_be_written_is_no_error(file):
    blocked = file("a file", "") / "entry"
    cache.save(blocked, 1, ARRAYS)
    assert cache.load(blocked) is None


@pytest.fixture
def sealed(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_SEALED_BYTES", 0)
    monkeypatch.setattr(cache, "_SETTLED_SECONDS", 0.05)
    cache.save(path := tmp_path / "entry", 1, ARRAYS)
    time.sleep(0.1)
    assert cache.load(path)
    return path


@pytest.mark.skipif(sys.platform == "win32", reason="Windows checks every file every time")
def test_a_file_that_has_passed_is_checked_again_only_in_the_next_hour(sealed, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    assert cache.load(sealed)
    monkeypatch.setattr(zlib, "crc32", lambda content: -1)
    assert cache.load(sealed)
    now += 3600
    assert cache.load(sealed) is None


def test_damage_is_noticed_under_a_seal_even_with_the_files_time_put_back(sealed):
    before = sealed.stat()
    with sealed.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\0")
    os.utime(sealed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cache.load(sealed) is None


def test_a_file_that_was_just_written_gets_no_seal(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_SEALED_BYTES", 0)
    monkeypatch.setattr(cache, "_SETTLED_SECONDS", 600)
    cache.save(path := tmp_path / "entry", 1, ARRAYS)
    assert cache.load(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_seal_is_removed_with_its_file(sealed):
    cache.remove(sealed)
    assert list(sealed.parent.iterdir()) == []
