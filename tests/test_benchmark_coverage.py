"""The plant's benchmark times everything that a user can call."""

import typer

from benchmarks import plant_calls
from graphkb import GraphKB
from graphkb.cli import app
from graphkb.web.app import create_app
from tests.test_docs import names_of

TABLES = [value for value in vars(plant_calls).values() if isinstance(value, list)]
CALLS = [
    call
    for table in TABLES
    for entry in table
    for call in ([entry] if isinstance(entry, plant_calls.Call) else entry)
]


def test_every_command_is_timed():
    timed = [f"{call.cli} " for call in CALLS]
    commands = names_of(typer.main.get_command(app))
    # `serve` is timed as it starts, and runs beside all the calls.
    assert [x for x in commands if not any(y.startswith(f"{x} ") for y in timed)] == ["serve"]


def test_every_method_is_timed():
    timed = {".".join(call.python.__code__.co_names) + "." for call in CALLS if call.python}
    kb, methods = GraphKB(), []
    # The pages time `browse`.
    for name in (x for x in dir(kb) if x[0] != "_" and x not in ("close", "location", "browse")):
        methods += [f"{name}.{x}." for x in dir(getattr(kb, name)) if x[0] != "_"] or [f"{name}."]
    assert [x for x in methods if not any(y.startswith(x) for y in timed)] == []


def test_every_route_and_every_page_but_the_forms_is_timed():
    routes = create_app(GraphKB(), "key").url_map
    timed = set()
    for call in (call for call in CALLS if call.http):
        method, target = call.route()
        timed.add(routes.bind("localhost").match(target.partition("?")[0], method)[0])
    forms = {
        rule.rule
        for rule in routes.iter_rules()
        if rule.endpoint.startswith("pages.") and "POST" in rule.methods
    }
    wanted = {
        rule.endpoint
        for rule in routes.iter_rules()
        if not rule.endpoint.endswith("static") and rule.rule not in forms
    }
    assert wanted - timed == set()
