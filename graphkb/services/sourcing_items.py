"""`suppliers for`: who supplies an item, and who supplies items like it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

import numpy as np

from graphkb.results.sourcing import SourceHit, Sources, SupplierHit, SupplierRanking
from graphkb.services.arguments import MAX_TOP, check_count
from graphkb.services.lookup import find
from graphkb.services.sourcing_models import Models
from graphkb.services.supplier_lookup import as_offer, row_of_supplier
from graphkb.services.workspace import Workspace
from graphkb.sourcing.evidence import some
from graphkb.sourcing.matrices import has, row_of
from graphkb.sourcing.network import Network, place
from graphkb.store import items, suppliers
from graphkb.store.items import Properties

SIMILARITY_FLOOR = 0.2
ITEMS_COUNTED = 3
# Most of a catalogue may have no supplier, so the search widens until it has found enough.
_DEPTHS = (200, 5000, 100_000)
_ITEMS_FOLLOWED = 20

# Similar items that a supplier has, with their similarity, the nearest first.
Leads = list[tuple[str, float]]


def sources_for(workspace: Workspace, id: str, top: int, only_new: bool) -> Sources:
    check_count("top", top, MAX_TOP)
    models, item = Models.current(workspace), find(workspace, id)
    network = models.network
    terms = suppliers.terms_for(workspace.db, item["id"])
    hits = [] if only_new else [_known(network, item["id"], *x) for x in sorted(terms.items())]
    if (wanted := top - len(hits)) > 0:
        leads = leads_for(models, item, wanted)
        found = items.fetch(workspace.db, sorted({id for _, x in leads for id, _ in x}))
        hits += [_predicted(network, row, similar, found) for row, similar in leads]
    notes = []
    if not network.items:
        notes.append("No supply rows are loaded. Add them with: graphkb load supply FILE")
    elif not terms:
        notes.append(f"Nobody is known to supply {item['id']}.")
    return Sources(item["id"], hits[:top], notes)


def leads_for(models: Models, item: Properties, top: int) -> list[tuple[int, Leads]]:
    """The best of the suppliers that do not supply `item`, but something like it."""
    from graphkb.similarity.segment import KINDS

    network = models.network
    if not network.items:
        return []
    index = models.workspace.indexes.items("default", models.head)
    known = set(rows_supplying(network, item["id"]))
    for depth in _DEPTHS:
        near = [x for x in index.similar(item, depth, KINDS) if x[1] >= SIMILARITY_FLOOR]
        leads: dict[int, Leads] = defaultdict(list)
        for id, similarity in near:
            for row in rows_supplying(network, id):
                if row not in known and len(leads[row]) < ITEMS_COUNTED:
                    leads[row].append((id, similarity))
        if len(leads) >= min(top, len(network) - len(known)) or len(near) < depth:
            break
    scores = {row: lead_score(x for _, x in found) for row, found in leads.items()}
    return sorted(leads.items(), key=lambda lead: (-scores[lead[0]], lead[0]))[:top]


def lead_score(similarities: Iterable[float]) -> float:
    """Mostly the nearest item's similarity, and always under the 1 of a known source."""
    nearest = sorted(similarities, reverse=True)[:ITEMS_COUNTED]
    return round(0.85 * nearest[0] + 0.07 * sum(nearest[1:]), 4)


def with_similar_goods(models: Models, ranking: SupplierRanking, top: int) -> SupplierRanking:
    """Fill a short list with those who have nothing in common, but supply similar items."""
    network, row = models.network, row_of_supplier(models.network, ranking.query)
    own = row_of(network.supply, row)
    if len(ranking.results) >= top or not len(own):
        return ranking
    followed = [network.items[x] for x in own[:: -(-len(own) // _ITEMS_FOLLOWED)]]
    listed = {ranking.query, *(hit.id for hit in ranking.results)}
    totals: dict[int, float] = defaultdict(float)
    examples: dict[int, list[str]] = defaultdict(list)
    for id, item in sorted(items.fetch(models.workspace.db, followed).items()):
        for other, similar in leads_for(models, item, top + len(listed)):
            if network.ids[other] not in listed:
                totals[other] += similar[0][1] / len(followed)
                examples[other].append(f"{similar[0][0]} like {id}")
    # They are a weaker sign than anything shared, so they rank below it.
    scale = min([0.5, *(hit.score for hit in ranking.results)])
    hits = [
        SupplierHit(
            network.ids[other],
            round(scale * totals[other], 6),
            [f"supplies similar items: {some(examples[other])}"],
            network.name(other),
            bool(has(network.links, np.array([[row, other]]))[0]),
        )
        for other in sorted(totals, key=lambda other: (-totals[other], other))
    ]
    return replace(ranking, results=[*ranking.results, *hits][:top])


def rows_supplying(network: Network, item: str) -> Sequence[int]:
    column = place(network.items, item)
    return [] if column is None else row_of(network.sources, column).tolist()


def _known(network: Network, item: str, supplier: str, terms: Properties) -> SourceHit:
    row, offer = network.row(supplier), asdict(as_offer(item, terms))
    name = None if row is None else network.name(row)
    return SourceHit(supplier, 1.0, [f"known: supplies {offer.pop('item')}"], name, True, **offer)


def _predicted(network: Network, row: int, leads: Leads, found: dict[str, Properties]) -> SourceHit:
    described = ((id, found.get(id, {}).get("description"), x) for id, x in leads)
    reasons = [
        f"supplies {id}{f' ({text})' if text else ''}, which is {similarity:.0%} alike"
        for id, text, similarity in described
    ]
    score, ids = lead_score(x for _, x in leads), [id for id, _ in leads]
    return SourceHit(network.ids[row], score, reasons, network.name(row), False, ids)
