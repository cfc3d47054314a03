"""Arrays kept on disk so that a new process need not read the whole graph again.

Nothing here is a record. An entry that is missing, damaged or cannot be written only costs time.
A file is a checksum, the length of a JSON header, the header, and the arrays, each aligned.

Checking a large file takes longer than most answers. One that has passed gets a seal, which says
how the system described it then. Any write, copy or replacement changes that description. A failing
disk does not, so a seal lasts an hour at most.
"""

import json
import mmap
import os
import struct
import tempfile
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.store.database import Database

Arrays = Mapping[str, NDArray[Any]]
_PREFIX = struct.Struct("<II")
_ALIGNMENT = 64
_SEALED_BYTES = 2**22
_SEAL_SECONDS = 3600
# Some systems keep a file's times so coarsely that a second write this soon leaves them alone.
_SETTLED_SECONDS = 2.0


def cache_folder(db: Database, store_uuid: str) -> Path:
    if chosen := os.environ.get("GRAPHKB_CACHE"):
        root = Path(chosen)
    elif db.embedded:
        root = db.embedded.folder.path / "cache"
    else:
        import platformdirs

        root = platformdirs.user_cache_path("graphkb")
    # The name comes from the database, so it is not trusted to stay inside the folder as it is.
    return root / "".join(filter(str.isalnum, store_uuid))


def load(path: Path) -> tuple[Any, Arrays] | None:
    """The stamp and the arrays that were saved, mapped read-only."""
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            checksum, length = _PREFIX.unpack_from(data)
            if not _is_sound(path, file.fileno(), memoryview(data)[_PREFIX.size :], checksum):
                return None
        header = json.loads(data[_PREFIX.size : _PREFIX.size + length])
    except OSError, ValueError, struct.error:
        return None
    arrays = {}
    offset = _PREFIX.size + length
    for name, dtype, count in header["arrays"]:
        offset += -offset % _ALIGNMENT
        arrays[name] = np.frombuffer(data, dtype, count, offset)
        offset += arrays[name].nbytes
    return header["stamp"], arrays


def _is_sound(path: Path, descriptor: int, content: memoryview, checksum: int) -> bool:
    now, state = time.time(), os.fstat(descriptor)
    described = (state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    seal = repr((*described, checksum, now // _SEAL_SECONDS)).encode()
    with suppress(OSError):
        if _seal_of(path).read_bytes() == seal:
            return True
    if zlib.crc32(content) != checksum:
        return False
    if state.st_size >= _SEALED_BYTES and now - state.st_ctime > _SETTLED_SECONDS:
        with suppress(OSError):
            # After a power cut, the seal must not vouch for what never reached the disk.
            os.fsync(descriptor)
            _seal_of(path).write_bytes(seal)
    return True


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.seal")


def remove(path: Path) -> None:
    for file in (path, _seal_of(path)):
        with suppress(OSError):
            file.unlink()


def save(path: Path, stamp: Any, arrays: Arrays) -> None:
    """Replace the entry in one step. `stamp` is any JSON value; the arrays have one dimension."""
    shapes = [[name, array.dtype.str, len(array)] for name, array in arrays.items()]
    header = json.dumps({"stamp": stamp, "arrays": shapes}).encode()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(bytes(_PREFIX.size) + header)
                checksum = zlib.crc32(header)
                for array in arrays.values():
                    padding = bytes(-file.tell() % _ALIGNMENT)
                    for piece in (padding, np.ascontiguousarray(array).data):
                        file.write(piece)
                        checksum = zlib.crc32(piece, checksum)
                file.seek(0)
                file.write(_PREFIX.pack(checksum, len(header)))
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
