"""The plant's questions side by side: after an event, under load, and from two processes."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from statistics import median, quantiles

from benchmarks.clients import Client, milliseconds, served
from benchmarks.plant_calls import COMMON

CLIENTS = 16
ITEM, SEARCH, SIMILAR, RECOMMEND = COMMON[:4]


def after_an_event(bench):
    """A recommendation that must reflect the event just before it, beside exact lookups.

    The database is still busy just after a write, so a lookup is timed then as well as later.
    """
    client, times = Client(bench.server.port), []

    def send_event(user, item):
        event = {"user": user, "item": item, "type": "use", "time": datetime.now(UTC).isoformat()}
        return milliseconds(client, "POST", "/api/v1/events", event)

    for x, other in zip(bench.draws, bench.draws[::-1], strict=True):
        recommend = RECOMMEND.request(x)
        send_event(x.user, x.part)
        looked_up = milliseconds(client, *ITEM.request(other))
        item = json.loads(client(*recommend))["results"][0]["id"]
        sent, recommended = send_event(x.user, item), milliseconds(client, *recommend)
        assert f'"id": "{item}"'.encode() not in client(*recommend)
        times.append((sent, recommended, looked_up, milliseconds(client, *ITEM.request(x))))
    sent, recommended, *lookups = map(median, zip(*times[len(times) // 2 :], strict=True))
    ratios = [f"{x:.2f} ms ({recommended / x:.2f}×)" for x in lookups]
    print(
        f"An event takes {sent:.1f} ms, and the recommendation after it {recommended:.2f} ms. "
        f"A lookup takes {ratios[0]} after an event, and else {ratios[1]}."
    )


def under_load(bench):
    def ask(requests):
        client = Client(bench.server.port)
        return [milliseconds(client, *request) for request in requests]

    found = {}
    for call in (ITEM, SEARCH, SIMILAR, RECOMMEND):
        requests = [call.request(x) for x in bench.draws * 4]
        with ThreadPoolExecutor(CLIENTS) as pool:
            shares = pool.map(ask, (requests[at::CLIENTS] for at in range(CLIENTS)))
            found[call.name] = quantiles([x for share in shares for x in share], n=20)[-1]
    cells = (f"{name} {p95:.0f} ms ({p95 / found['item']:.1f}×)" for name, p95 in found.items())
    print(f"p95 with {CLIENTS} clients: {', '.join(cells)}")


def agreement(bench):
    """A second process, with a cache of its own, and on Neo4j through a routing URI."""
    location = os.environ["GRAPHKB_DB"].replace("bolt://", "neo4j://")
    with served(GRAPHKB_DB=location, GRAPHKB_CACHE=str(bench.folder / "other cache")) as other:
        clients = Client(bench.server.port), Client(other.port)
        differing = [
            call.name
            for call in COMMON
            for x in bench.draws[:10]
            # `status` names the URI.
            if len({c(*call.request(x)).replace(b"neo4j://", b"bolt://") for c in clients}) > 1
        ]
    print(f"Of {10 * len(COMMON)} requests, two processes differ on {len(differing)}: {differing}")
