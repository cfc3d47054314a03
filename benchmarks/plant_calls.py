"""Every command, method, route and main page, as the plant's benchmark calls it.

A `{name}` is a value that `plant_data.draws` has drawn, which Python gets as `x.name`. A tuple of
calls is made in its order, and leaves the facts as it found them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote


class Call(NamedTuple):
    """`http` is a GET under /api/v1, unless it names a method or its path begins with a slash.

    `rows` are filled in `times` over, as `{rows}` and in `{file}`. A body of `{file}` is uploaded.
    A call may need an "empty" store, an "embedded" one, or a visitor who has given a "name".
    """

    name: str
    cli: str | None = None
    python: Callable[[Any, Any], Any] | None = None
    http: str | None = None
    body: Any = None
    rows: tuple[dict[str, Any], ...] = ()
    times: int = 1
    needs: str | None = None

    def words(self, x):
        return [str(filled(word, x)) for word in self.cli.split()]

    def route(self):
        method, _, path = self.http.rpartition(" ")
        return method or "GET", path if path[0] == "/" else f"/api/v1/{path}"

    def request(self, x):
        method, path = self.route()
        quoted = {name: quote(str(value)) for name, value in vars(x).items()}
        return method, path.format_map(quoted), filled(self.body, x)


def filled(template, x):
    if isinstance(template, dict):
        return {key: filled(value, x) for key, value in template.items()}
    if isinstance(template, list | tuple):
        return [filled(member, x) for member in template]
    if template in ("{rows}", "{file}"):
        return getattr(x, template[1:-1])
    return template.format_map(vars(x)) if isinstance(template, str) else template


def upsert(kind, *rows, route=None, key=None):
    """A small load, which HTTP sends as JSON."""
    http, body = f"POST {route or kind}", {key or kind: "{rows}"}
    cli = f"load {kind} {{file}}"
    return Call(f"load {kind}, small", cli, lambda kb, x: kb.load(kind, x.rows), http, body, rows)


def page(path):
    return Call(f"page {path}", http=path)


COUNT = "MATCH (:Item {id: $id})-[:SIMILAR_TO]->(other) RETURN count(other)"
PAIR, FOLLOW = {"ids": ["{new}", "{new}-2"]}, {"user": "{user}", "items": ["{part}"]}
WANTED, LINK = ({"description": "{text}"},), ({"source": "{firm}", "target": "{other_firm}"},)
CASE = {"id": "{new}", "load": "{load}", "width": 1500, "mobile": True, "price": 2500}
EVENT = {"user": "{new}", "item": "{part}", "type": "use", "time": "2027-01-01T12:00:00Z"}

# fmt: off
COMMON = [
    Call("item", "item {part}", lambda kb, x: kb.item(x.part), "items/{part}"),
    Call("search", "search -- {text}", lambda kb, x: kb.search(x.text), "search?q={text}"),
    Call("similar part", "similar {part}", lambda kb, x: kb.similar(x.part), "similar?id={part}"),
    Call("recommend", "recommend {user}", lambda kb, x: kb.recommend(x.user),
         "recommend?user={user}"),
    Call("similar product", "similar {product}", lambda kb, x: kb.similar(x.product),
         "similar?id={product}"),
    Call("explode, flat", "explode {product} --flat",
         lambda kb, x: kb.explode(x.product, flat=True), "explode?id={product}&flat=true"),
    Call("where-used", "where-used {child}", lambda kb, x: kb.where_used(x.child),
         "where-used?id={child}"),
    Call("where-used, standard part", "where-used {standard}",
         lambda kb, x: kb.where_used(x.standard), "where-used?id={standard}"),
    Call("diff", "diff {product} F0-0", lambda kb, x: kb.diff(x.product, "F0-0"),
         "diff?before={product}&after=F0-0"),
    Call("complete", "complete --bom {product}", lambda kb, x: kb.complete(bom=x.product),
         "POST complete", {"bom": "{product}"}),
    Call("suppliers similar", "suppliers similar {firm}",
         lambda kb, x: kb.suppliers.similar(x.firm), "suppliers/similar?id={firm}"),
    Call("suppliers for", "suppliers for {part}", lambda kb, x: kb.suppliers.for_item(x.part),
         "suppliers/for?id={part}"),
    Call("suppliers missing", "suppliers missing {firm}",
         lambda kb, x: kb.suppliers.missing(x.firm), "suppliers/missing?id={firm}"),
    Call("suppliers cover", "suppliers cover {need}", lambda kb, x: kb.suppliers.cover(x.need),
         "suppliers/cover?capability={need}"),
    Call("cases match", "cases match --base orders load={load}",
         lambda kb, x: kb.cases.match("orders", {"load": x.load}),
         "cases/match?base=orders&require=load={load}"),
    Call("status", "status", lambda kb, x: kb.status(), "status"),
]
OTHERS = [
    Call("items", "items", lambda kb, x: kb.items(), "items"),
    Call("exists", "exists -- {text}", lambda kb, x: kb.exists(x.text),
         "exists?description={text}"),
    Call("match, 20 rows", "match {file}", lambda kb, x: kb.match(x.rows), "POST match",
         {"items": "{rows}"}, WANTED, 20),
    Call("match, 20 rows uploaded", None, None, "POST match/file", "{file}", WANTED, 20),
    Call("topics", "topics", lambda kb, x: kb.topics(), "topics"),
    Call("explode", "explode {product}", lambda kb, x: kb.explode(x.product),
         "explode?id={product}"),
    Call("impact", "impact {child}", lambda kb, x: kb.impact(x.child), "impact?id={child}"),
    Call("impact of a supplier", "impact --supplier {firm}",
         lambda kb, x: kb.impact(suppliers=x.firm), "impact?supplier={firm}"),
    Call("users show", "users show {user}", lambda kb, x: kb.users.show(x.user), "users/{user}"),
    Call("users follows", "users follows {user}", lambda kb, x: kb.users.follows(x.user),
         "follows?user={user}"),
    Call("suppliers list", "suppliers list {firm}", lambda kb, x: kb.suppliers.find(x.firm),
         "suppliers?q={firm}"),
    Call("suppliers show", "suppliers show {firm}", lambda kb, x: kb.suppliers.show(x.firm),
         "suppliers/show?id={firm}"),
    Call("suppliers capabilities", "suppliers capabilities",
         lambda kb, x: kb.suppliers.capabilities(), "suppliers/capabilities"),
    Call("suppliers links", "suppliers links {firm}", lambda kb, x: kb.suppliers.links(x.firm),
         "suppliers/links?id={firm}"),
    Call("suppliers score, 20 rows", "suppliers score {file}",
         lambda kb, x: kb.suppliers.score(x.rows), "POST suppliers/score", {"pairs": "{rows}"},
         LINK, 20),
    Call("cases match, 20 rows", "cases match --base orders --file {file}",
         lambda kb, x: kb.cases.match_all("orders", x.rows), "POST cases/match?base=orders",
         {"requests": "{rows}"}, ({"load": "{load}"},), 20),
    Call("cases bases", "cases bases", lambda kb, x: kb.cases.bases(), "cases/bases"),
    Call("cases weights", "cases weights --base orders", lambda kb, x: kb.cases.weights("orders"),
         "cases/weights?base=orders"),
    Call("cypher", "cypher {cypher} --param id={part}",
         lambda kb, x: kb.cypher(x.cypher, {"id": x.part}), "POST cypher",
         {"text": "{cypher}", "parameters": {"id": "{part}"}}),
    Call("query", "query", lambda kb, x: kb.queries(), "queries"),
    Call("query similar-items", "query similar-items --param id={part}",
         lambda kb, x: kb.query("similar-items", id=x.part),
         "query?name=similar-items&param=id={part}"),
]
# These come before any write, while the build is up to date.
UPKEEP = [
    Call("build, unchanged", "build", lambda kb, x: kb.build()),
    Call("start a build, unchanged", None, lambda kb, x: kb.start_build(), "POST build"),
    Call("job", None, lambda kb, x: kb.job(x.job), "jobs/{job}"),
    Call("bloom", "bloom {folder}.json", lambda kb, x: kb.bloom(f"{x.folder}.json")),
    Call("db status", "db status", lambda kb, x: kb.db_status()),
    Call("ready", None, lambda kb, x: kb.check(), "/ready"),
    Call("health", http="/health"),
    Call("openapi.json", http="/openapi.json"),
]
PAGES = [page(path) for path in (
    "/", "/search?q={text}", "/item?id={part}", "/item?id={product}", "/item/bom?id={product}",
    "/item/missing?id={product}", "/item/where-used?id={standard}", "/item/similar?id={part}",
    "/item/similar?id={product}", "/item/suppliers?id={part}", "/compare?a={product}&b=F0-0",
    "/suppliers", "/suppliers/teams?id={product}", "/supplier?id={firm}",
    "/supplier/alternatives?id={firm}", "/supplier/risk?id={firm}",
    "/designs?base=orders&want.load={load}", "/status", "/docs",
)] + [Call("page /for-you", http="/for-you", needs="name")]
UNDO = Call("duplicates undo", "duplicates undo {new}", lambda kb, x: kb.undo_duplicates(x.new),
            "POST duplicates/undo", PAIR)
WRITES = [
    (
        upsert("items", {"id": "{new}", "description": "{text}"},
               {"id": "{new}-2", "description": "{text}"}),
        Call("load items, uploaded", None, None, "POST load/items", "{file}",
             ({"id": "{new}", "cost": 1},)),
        Call("duplicates confirm", "duplicates confirm {new} {new}-2",
             lambda kb, x: kb.confirm_duplicates(x.new, f"{x.new}-2"),
             "POST duplicates/confirm", PAIR),
        UNDO,
        Call("duplicates reject", "duplicates reject {new} {new}-2",
             lambda kb, x: kb.reject_duplicates(x.new, f"{x.new}-2"),
             "POST duplicates/reject", PAIR),
        upsert("bom", {"parent": "{new}", "child": "{part}", "quantity": 1},
               route="boms", key="lines"),
        Call("replace a BOM", None, None, "PUT boms/{new}",
             {"lines": [{"child": "{part}", "quantity": 2}]}),
        Call("delete bom", "delete bom {new}", lambda kb, x: kb.delete_bom(x.new),
             "DELETE boms/{new}"),
        Call("delete items", "delete items {new}", lambda kb, x: kb.delete_items(x.new),
             "DELETE items/{new}"),
        Call("delete items, again", "delete items {new}-2",
             lambda kb, x: kb.delete_items(f"{x.new}-2"), "DELETE items/{new}-2"),
    ),
    (
        Call("users follow", "users follow {user} {part}",
             lambda kb, x: kb.users.follow(x.user, x.part), "POST follow", FOLLOW),
        Call("users unfollow", "users unfollow {user} {part}",
             lambda kb, x: kb.users.unfollow(x.user, x.part), "POST unfollow", FOLLOW),
    ),
    (
        upsert("users", {"id": "{new}", "title": "Buyer"}),
        Call("users record", "users record {new} use {part}", lambda kb, x: kb.users.record(x.rows),
             "POST events", {"events": "{rows}"}, (EVENT,)),
        Call("users erase", "users erase {new}", lambda kb, x: kb.users.erase(x.new),
             "DELETE users/{new}"),
    ),
    (
        upsert("suppliers", {"id": "{new}", "capabilities": "{need}"}),
        upsert("supply", {"supplier": "{new}", "item": "{part}"}),
        upsert("links", {"source": "{new}", "target": "{firm}"}),
        Call("delete suppliers", "delete suppliers {new}", lambda kb, x: kb.suppliers.delete(x.new),
             "DELETE suppliers?id={new}"),
    ),
    (
        Call("cases retain",
             "cases retain --base orders id={new} load={load} width=1500 mobile=yes price=2500",
             lambda kb, x: kb.cases.retain("orders", filled(CASE, x)),
             "POST cases/retain?base=orders", {"case": CASE}),
        Call("cases delete", "cases delete --base orders {new}",
             lambda kb, x: kb.cases.delete("orders", x.new), "DELETE cases?base=orders&id={new}"),
    ),
    (
        Call("load cases, 20 rows", "load cases {file} --base spare --solution price",
             lambda kb, x: kb.load("cases", x.rows, base="spare", solution="price"),
             "POST cases?base=spare&solution=price", {"cases": "{rows}"},
             ({"load": "{load}", "price": "{load}0"},), 20),
        Call("cases set-weights", "cases set-weights --base spare load=2",
             lambda kb, x: kb.cases.set_weights("spare", {"load": 2}),
             "PUT cases/weights?base=spare", {"weights": {"load": 2}}),
        Call("cases delete-base", "cases delete-base --base spare",
             lambda kb, x: kb.cases.delete_base("spare"), "DELETE cases/bases?base=spare"),
    ),
    Call("cases learn", "cases learn --base orders", lambda kb, x: kb.cases.learn("orders"),
         "POST cases/learn?base=orders"),
]
SLOW = [
    Call("duplicates", "duplicates", lambda kb, x: kb.duplicates(), "duplicates"),
    page("/duplicates"),
    Call("impact of the obsolete", "impact", lambda kb, x: kb.impact(), "impact"),
    Call("impact --single-source", "impact --single-source", lambda kb, x: kb.single_source(),
         "single-source"),
    Call("recommend --all", "recommend --all", lambda kb, x: kb.recommend_all(), "recommend/all"),
    Call("suppliers missing --all", "suppliers missing --all",
         lambda kb, x: kb.suppliers.missing_all(), "suppliers/missing-all"),
    Call("suppliers graph", "suppliers graph", lambda kb, x: kb.suppliers.graph(),
         "suppliers/graph"),
]
EVALUATIONS = [
    Call("evaluate cases", "evaluate cases --base orders",
         lambda kb, x: kb.cases.evaluate("orders"), "cases/evaluate?base=orders"),
    Call("evaluate similarity", "evaluate similarity", lambda kb, x: kb.evaluate_similarity(),
         "evaluate/similarity"),
    Call("evaluate topics", "evaluate topics", lambda kb, x: kb.evaluate_topics(),
         "evaluate/topics"),
    Call("evaluate recommend", "evaluate recommend --no-sweeps",
         lambda kb, x: kb.evaluate_recommend(sweeps=False), "evaluate/recommend"),
    Call("evaluate suppliers links", "evaluate suppliers links",
         lambda kb, x: kb.suppliers.evaluate("links"), "suppliers/evaluate?experiment=links"),
]
BACKUP = [
    Call("export", "export {folder}", lambda kb, x: kb.export(x.folder), "export"),
    Call("restore", "restore {folder}", lambda kb, x: kb.restore(x.folder), needs="empty"),
    Call("migrate, with nothing to do", "migrate", lambda kb, x: kb.migrate()),
]
STARTS = [
    Call("demo", "demo", lambda kb, x: kb.demo(), needs="empty"),
    (
        Call("db stop", "db stop", lambda kb, x: kb.db_stop(), needs="embedded"),
        Call("item, starting the server", "item {part}", lambda kb, x: kb.item(x.part)),
    ),
]
# fmt: on
