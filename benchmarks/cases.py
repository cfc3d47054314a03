"""How well past cases answer new requests: python -m benchmarks.cases DATA [--others]

Each training fold is loaded from a file with default options, and the rest is put to it as a file
of requests. The peer is scikit-learn's 5-NN with equal weights. The error is the mean absolute one,
or the share of wrong choices.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import datasets
from sklearn.model_selection import GroupKFold, KFold
from sklearn.neighbors import NearestNeighbors

from benchmarks.servers import SERVERS, fresh_store
from graphkb import GraphKB

PUMP_COLUMNS = r"^(Type|Refrigerant|Rated Power.*|SPL.*|.* temperature .*|P_el_h_ref.*)$"
NOISE = [f"noise {letter}" for letter in "ABCDEFGHIJ"]


def public_sets(folder):
    """Each is a table of text, its solution, and the groups that folds keep whole."""
    read = {p.stem: pl.read_csv(p, infer_schema=False) for p in (folder / "cases").glob("*.csv")}
    pumps = read["heat_pumps"]
    return {
        "Automobile": (read["automobile"].drop_nulls("price"), "price", None),
        "Auto MPG": (read["auto_mpg"], "mpg", None),
        "Concrete": (read["concrete"], "strength", None),
        "Heat pumps": (pumps.select(PUMP_COLUMNS), "P_el_h_ref [W]", pumps["Manufacturer"]),
    }


def other_sets():
    """Sets that come with scikit-learn. No default was chosen on these."""
    wine, cancer = datasets.load_wine(), datasets.load_breast_cancer()
    made = {
        "Diabetes": datasets.load_diabetes(return_X_y=True, scaled=False),
        "Friedman 1": datasets.make_friedman1(500, noise=1, random_state=0),
        "Friedman 2": datasets.make_friedman2(300, noise=50, random_state=0),
        "Friedman 3": datasets.make_friedman3(300, noise=0.1, random_state=0),
        "Wine": (wine.data, wine.target_names[wine.target]),
        "Breast cancer": (cancer.data, cancer.target_names[cancer.target]),
    }
    return {
        name: (pl.DataFrame(x).with_columns(y=pl.Series(y)).cast(pl.String), "y", None)
        for name, (x, y) in made.items()
    }


def with_noise(frame, random):
    """Four uniform columns, three normal ones, and three of random choices."""
    size = frame.height
    columns = [*random.random((4, size)), *random.normal(size=(3, size))]
    columns += [random.choice(list("abcdefgh"[:count]), size) for count in (2, 4, 8)]
    return frame.with_columns(
        pl.Series(name, column).cast(pl.String) for name, column in zip(NOISE, columns, strict=True)
    )


def typed(column):
    numbers = column.cast(pl.Float64, strict=False)
    return numbers if numbers.count() > 0.9 * column.count() else column


def peer(frame, solution, train, test):
    """Numbers are scaled by their range, and two different choices are 1 apart."""
    parts = []
    for column in map(typed, frame.drop(solution)):
        if column.dtype == pl.String:
            parts.append(column.to_dummies().to_numpy() * 0.5**0.5)
        else:
            known = column[train]
            scaled = column.fill_null(known.mean()) / (known.max() - known.min() or 1)
            parts.append(scaled.to_numpy()[:, None])
    points, truths = np.hstack(parts), typed(frame[solution]).to_numpy()
    search = NearestNeighbors(n_neighbors=5, algorithm="brute").fit(points[train])
    return [consensus(truths[train][rows].tolist()) for rows in search.kneighbors(points[test])[1]]


def consensus(values):
    return Counter(values).most_common(1)[0][0] if isinstance(values[0], str) else np.mean(values)


def error(told, truth):
    return float(told != truth) if isinstance(truth, str) else abs(told - truth)


def holds(span, truth):
    return truth in span.choices if span.choices else span.low <= truth <= span.high


def cross_validate(kb, scratch, frame, solution, groups, seed):
    split = KFold(5, shuffle=True, random_state=seed) if groups is None else GroupKFold(5)
    random, found = np.random.default_rng(seed), {}
    for train, test in split.split(range(frame.height), groups=groups):
        frame[train].write_csv(scratch / "past.csv")
        frame[test].write_csv(scratch / "asked.csv")
        kb.load("cases", scratch / "past.csv", base="trial", solution=solution)
        truths = typed(frame[solution])[test].to_list()
        answers = kb.cases.match_all("trial", scratch / "asked.csv", top=5)
        nearest = [consensus([hit.solution[solution] for hit in x.results]) for x in answers]
        names = frame.drop(solution).columns
        some = random.permutation(len(test))[:100].tolist()
        halves = [
            {name: row[name] for name in random.permutation(names)[: -(-len(names) // 2)]}
            for row in frame[test[some]].iter_rows(named=True)
        ]
        partial = zip(kb.cases.match_all("trial", halves, top=1), some, strict=True)
        figures = {
            "equal": map(error, peer(frame, solution, train, test), truths, strict=True),
            "retrieval": map(error, nearest, truths, strict=True),
            "proposal": map(error, (x.proposal[solution] for x in answers), truths, strict=True),
            "covered": map(holds, (x.ranges[solution] for x in answers), truths, strict=True),
            "half": (holds(x.ranges[solution], truths[at]) for x, at in partial),
            "noise": [
                sum(x.default for x in kb.cases.weights("trial").results if x.attribute in NOISE)
            ],
        }
        for name, values in figures.items():
            found.setdefault(name, []).extend(values)
        kb.cases.delete_base("trial")
    return {name: float(np.mean(values)) for name, values in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--others", action="store_true", help="use scikit-learn's sets instead")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--server", choices=SERVERS, default="embedded")
    given = parser.parse_args()
    sets, ratios = other_sets() if given.others else public_sets(given.data), []
    print("set: equal 5-NN's error | retrieval, proposal × that | 90% range holds: all asked, half")
    print("| with noise: the proposal's error, and the noise's weight")
    with fresh_store(given.server) as scratch, GraphKB() as kb:
        for name, (frame, solution, groups) in sets.items():
            noisy = with_noise(frame, np.random.default_rng(given.seed))
            clean, noised = (
                cross_validate(kb, scratch, table, solution, groups, given.seed)
                for table in (frame, noisy)
            )
            ratios.append([clean[method] / clean["equal"] for method in ("retrieval", "proposal")])
            print(
                f"{name}: {clean['equal']:.4g} | {ratios[-1][0]:.3f}, {ratios[-1][1]:.3f} | "
                f"{clean['covered']:.1%}, {clean['half']:.1%} | "
                f"{noised['proposal'] / clean['proposal'] - 1:+.1%}, {noised['noise']:.2%}",
                flush=True,
            )
    print("Mean: retrieval {:.3f}, proposal {:.3f}".format(*np.mean(ratios, 0)))


if __name__ == "__main__":
    main()
