"""An invented plant of any size, over the catalogue's parts or over invented ones."""

import random
from types import SimpleNamespace

import numpy as np
import polars as pl

PARTS_PER_PRODUCT = 300
EVENTS_PER_PART, EVENTS_PER_USER = 20 / 7, 500
PARTS_PER_SUPPLIER = 350 / 3
DRAWS = 400
YEAR = 365 * 86_400_000


def parts_of(data, count, seed):
    """Past the catalogue's size, its parts come again under new numbers."""
    if data is None:
        chance = random.Random(seed)
        kinds = (
            "Screw M{}x{}",
            "Resistor {}k {}%",
            "Bearing 6{}0{}",
            "Tube {}x{} mm",
            "Seal {}x{}",
        )
        texts = [chance.choice(kinds).format(*chance.sample(range(1, 99), 2)) for _ in range(count)]
        return pl.DataFrame({"id": [f"P{n}" for n in range(count)], "description": texts})
    catalogue = pl.read_parquet(data / "catalogue" / "items.parquet")
    copies = [
        catalogue.with_columns(pl.col("id", "mpn") + (f"-{copy}" if copy else ""))
        for copy in range(-(-count // len(catalogue)))
    ]
    return pl.concat(copies).sample(count, seed=seed)


def bom_lines(ids, seed):
    """Families of eight products. Each has ten modules of 30 lines, three of them its own
    variants of the family's, and each module has some of 200 standard parts."""
    chance, lines = random.Random(seed), []

    def add(parent, children):
        lines.extend((parent, child, chance.randint(1, 8)) for child in dict.fromkeys(children))

    for family in range(max(len(ids) // PARTS_PER_PRODUCT // 8, 1)):
        modules = [chance.sample(ids, 24) + chance.sample(ids[:200], 6) for _ in range(10)]
        for number, children in enumerate(modules):
            add(f"M{family}.{number}", children)
        for product in range(8):
            used = [f"M{family}.{number}" for number in range(10)]
            for number in chance.sample(range(10), 3):
                used[number] += f"-{product}"
                add(used[number], chance.sample(modules[number], 26) + chance.sample(ids, 4))
            add(f"F{family}-{product}", used)
    return pl.DataFrame(lines, ["parent", "child", "quantity"], orient="row")


def events_of(alike, chance):
    """A year in which each user keeps mostly to three stretches of the catalogue."""
    count = round(len(alike) * EVENTS_PER_PART)
    people = max(count // EVENTS_PER_USER, 2)
    users = chance.integers(people, size=count)
    homes = chance.choice(chance.integers(len(alike), size=people // 4 + 1), (people, 3))
    offsets = (chance.standard_t(2, count) * 150).astype(int)
    rows = (homes[users, chance.integers(3, size=count)] + offsets) % len(alike)
    columns = {
        "user": [f"U{user}" for user in users],
        "item": alike.gather(rows),
        "type": chance.choice(["view", "search", "use"], count, p=[0.7, 0.1, 0.2]),
        "time": 1_767_225_600_000 + np.sort(chance.integers(YEAR, size=count)),
    }
    return pl.DataFrame(columns)


def sourcing_of(alike, chance):
    """Each supplier has a trade, links within it, and 20 items from a stretch of the catalogue."""
    count = max(round(len(alike) / PARTS_PER_SUPPLIER), 10)
    ids = pl.Series([f"S{n}" for n in range(count)])
    rows = np.arange(count)
    listed = (rows[:, None] % 12 * 3 + chance.integers(8, size=(count, 4))) % 34
    sources, sellers = rows.repeat(3), rows.repeat(20)
    targets = (sources + 12 * chance.integers(1, 9, len(sources))) % count
    stretch = (
        sellers // 2 * 2 * len(alike) // count + chance.integers(60, size=len(sellers))
    ) % len(alike)
    links = pl.DataFrame({"source": ids.gather(sources), "target": ids.gather(targets)})
    return {
        "suppliers": pl.DataFrame(
            {"id": ids, "capabilities": [";".join(f"c{x}" for x in own) for own in listed]}
        ),
        "supply": pl.DataFrame({"supplier": ids.gather(sellers), "item": alike.gather(stretch)}),
        "links": links.filter(pl.col("source") != pl.col("target")),
    }


def cases_of(products, chance):
    load, width = chance.integers((100, 800), (2000, 2400), (len(products), 2)).T
    mobile = chance.random(len(products)) < 0.4
    price = (900 + load**0.8 * 4 + width / 3 + 250 * mobile) * chance.normal(1, 0.03, len(load))
    columns = {"load": load, "width": width, "mobile": mobile, "price": price.round()}
    return pl.DataFrame({"id": products, "item": products, **columns})


def plant(data, parts, seed):
    """A table for each kind of load, in the order in which to load them."""
    items, chance = parts_of(data, parts, seed), np.random.default_rng(seed)
    lines, alike = bom_lines(items["id"].to_list(), seed), items.sort("description")["id"]
    products = lines["parent"].filter(lines["parent"].str.starts_with("F")).unique().sort()
    return {
        "items": items,
        "bom": lines,
        "events": events_of(alike, chance),
        **sourcing_of(alike, chance),
        "cases": cases_of(products, chance),
    }


def draws(tables, **fixed):
    """Things to ask about. The standard parts are those that most modules have."""
    pools = {
        "part": tables["items"]["id"],
        "text": tables["items"]["description"].drop_nulls(),
        "standard": tables["items"]["id"][:200],
        "child": tables["bom"]["child"],
        "product": tables["cases"]["item"],
        "load": tables["cases"]["load"],
        "user": tables["events"]["user"],
        "need": tables["suppliers"]["capabilities"].str.extract(r"(\w+)"),
        "firm": tables["suppliers"]["id"][::2],
        "other_firm": tables["suppliers"]["id"][1::2],
    }
    drawn = pl.DataFrame(
        {
            name: pool.sample(DRAWS, with_replacement=True, seed=seed)
            for seed, (name, pool) in enumerate(pools.items())
        }
    ).with_columns(pl.col("text").str.extract_all(r"\S+").list.head(4).list.join(" "))
    return [SimpleNamespace(**values, **fixed) for values in drawn.iter_rows(named=True)]
