import json
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from graphkb import cli as package
from graphkb.cli import MODULES, QUESTIONS, app


def python(script, *words):
    return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)


def modules_after(*words):
    script = (
        "import atexit, json, sys; from graphkb.cli import main\n"
        "atexit.register(lambda: print(json.dumps(list(sys.modules))))\n"
        "main()"
    )
    done = python(script, *words)
    assert (done.returncode, done.stderr) == (0, "")
    return set(json.loads(done.stdout.splitlines()[-1]))


def test_every_module_of_commands_is_listed():
    files = Path(package.__file__).parent.glob("*.py")
    assert {x.stem for x in files if "\n@command(" in x.read_text("utf-8")} == set(MODULES)


@pytest.mark.parametrize("module", sorted(set(QUESTIONS.values())))
def test_a_questions_module_has_all_of_it(module):
    script = (
        f"import json, typer, graphkb.cli.{module}; from graphkb.cli.command import app\n"
        "commands = typer.main.get_command(app).commands\n"
        "print(json.dumps({k: list(getattr(v, 'commands', ())) for k, v in commands.items()}))"
    )
    alone, whole = json.loads(python(script).stdout), typer.main.get_command(app).commands
    for name in (name for name, home in QUESTIONS.items() if home == module):
        assert alone[name] == list(getattr(whole[name], "commands", ()))


def test_a_lookup_imports_nothing_of_other_questions(open_empty):
    kb = open_empty("embedded")
    kb.load("items", [{"id": "search"}])
    others = {"cli.search", "results.bom", "results.sourcing", "services.indexes", "api.public"}
    for options in (["--json", "--db", kb.location], [f"--db={kb.location}"]):
        assert not modules_after(*options, "item", "search") & {f"graphkb.{x}" for x in others}


@pytest.mark.parametrize("words", [["--help", "item"], ["--db", "item", "--help"]])
def test_the_help_has_every_command(words):
    assert {f"graphkb.cli.{name}" for name in MODULES} <= modules_after(*words)


def test_ctrl_c_during_the_imports_ends_quietly():
    script = (
        "import signal, sys; from graphkb.cli import main\n"
        "def interrupt(event, about):\n"
        "    if event == 'import' and about[0] == 'neo4j':\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.addaudithook(interrupt)\n"
        "main()"
    )
    done = python(script, "status")
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


def test_the_package_gives_its_public_names_only_when_asked():
    script = (
        "import sys, graphkb\n"
        "assert 'neo4j' not in sys.modules\n"
        "from graphkb import *\n"
        "assert GraphKB is graphkb.api.GraphKB and Item is graphkb.Item\n"
        "assert 'SearchHit' in dir(graphkb) and not hasattr(graphkb, 'Workspace')"
    )
    assert python(script).stderr == ""
