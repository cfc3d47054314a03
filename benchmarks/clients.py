"""Running graphkb as a command and as a server, with a clock and a measure of memory."""

import http.client
import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import psutil

GRAPHKB = [sys.executable, "-m", "graphkb"]
KEY = "benchmark"
_BOUNDARY = "graphkb-benchmark"

# A child's peak memory starts at its parent's, so a small process does the starting and measuring.
_MEASURE = """
import os, signal, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[2:])
signal.signal(signal.SIGALRM, lambda *_: child.kill())
signal.alarm(int(sys.argv[1]))
_, status, usage = os.wait4(child.pid, 0)
print("", status, time.perf_counter() - start, usage.ru_maxrss / 1024, file=sys.stderr)
"""


class Ran(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


class Server(NamedTuple):
    port: int
    pid: int


def run(*command, limit=0):
    """Run a command to its end, or for `limit` seconds if that is not 0."""
    measuring = [sys.executable, "-S", "-c", _MEASURE, str(limit)]
    done = subprocess.run([*measuring, *command], capture_output=True, check=True)
    said, *measures = done.stderr.decode().rsplit(" ", 3)
    status, seconds, megabytes = map(float, measures)
    if status:
        code = os.waitstatus_to_exitcode(int(status))
        raise RuntimeError(f"exit {code} after {seconds:.1f} s, {megabytes:.0f} MB: {said[-400:]}")
    return Ran(seconds, megabytes, done.stdout)


def milliseconds(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return (time.perf_counter() - start) * 1000


def take_peak(pid):
    """A process's most memory in MB since this was last asked, or off Linux its memory now."""
    with suppress(OSError, TypeError):
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        Path(f"/proc/{pid}/clear_refs").write_text("5")
        return int(peak) / 2**10
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).memory_info().rss / 2**20
    return None


class Client:
    """It has the key for the API, and is signed in for the pages."""

    def __init__(self, port):
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._take_cookie("GET", f"/sign-in?key={KEY}")

    def choose_name(self, user):
        token = re.search(rb'name="token" value="([^"]+)', self("GET", "/for-you"))[1]
        headers = {"Cookie": self._cookie, "Content-Type": "application/x-www-form-urlencoded"}
        self._take_cookie("POST", "/name", urlencode({"user": user, "token": token}), headers)

    def _take_cookie(self, *request):
        self._connection.request(*request)
        response = self._connection.getresponse()
        response.read()
        self._cookie = response.headers["Set-Cookie"].partition(";")[0]

    def __call__(self, method, target, body=None):
        """`body` is sent as JSON, or uploaded if it is a path."""
        is_api = target.startswith("/api/")
        headers = {"Authorization": f"Bearer {KEY}"} if is_api else {"Cookie": self._cookie}
        if isinstance(body, Path):
            headers["Content-Type"] = f"multipart/form-data; boundary={_BOUNDARY}"
            part = f'Content-Disposition: form-data; name="file"; filename="{body.name}"'
            body = f"--{_BOUNDARY}\r\n{part}\r\n\r\n{body.read_text()}\r\n--{_BOUNDARY}--".encode()
        elif body is not None:
            body = json.dumps(body)
        self._connection.request(method, target, body, headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status not in (200, 202):
            raise RuntimeError(f"{response.status} from {method} {target}: {content[-400:]}")
        return content


@contextmanager
def served(**settings):
    """A new `graphkb serve`."""
    environment = os.environ | {"GRAPHKB_API_KEY": KEY} | settings
    command = [*GRAPHKB, "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            port = int(re.search(r":(\d+)", process.stderr.readline())[1])
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield Server(port, process.pid)
        finally:
            process.terminate()
