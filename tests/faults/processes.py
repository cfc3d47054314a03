"""Starts `victim.py`, and waits until it has paused."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def run_until_paused(arguments, transaction_number, containing=""):
    """Yield the process and the lines that it printed. See `victim.py` for the parameters."""
    script = Path(__file__).with_name("victim.py")
    command = [sys.executable, script, str(transaction_number), containing, *arguments]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as victim:
        try:
            acknowledged = []
            while (line := victim.stdout.readline().strip()) != "paused":
                assert line, victim.stderr.read()
                acknowledged.append(line)
            yield victim, acknowledged
        finally:
            victim.kill()
