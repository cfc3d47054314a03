"""A base's cases as arrays, in the order of their ids, so that every process has the same."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphkb.cases.space import Floats, Rows, twins_of
from graphkb.results.cases import Value
from graphkb.services.case_columns import Column
from graphkb.similarity.texts import Texts
from graphkb.store.cache import Arrays
from graphkb.store.cases import JOINER
from graphkb.store.items import Properties


@dataclass(frozen=True, slots=True)
class CaseTable:
    """`values` is cases × the columns that are not ignored. It holds a choice by its place in the
    column's `labels`. `notes` holds each case's ignored columns, as JSON."""

    ids: Texts
    values: Floats
    labels: list[list[Any]]
    notes: Texts
    twins: Rows

    @classmethod
    def of(cls, columns: Sequence[Column], nodes: Iterable[Properties]) -> CaseTable:
        """A value of the wrong type, which only Cypher can have put there, counts as missing."""
        nodes = sorted(nodes, key=lambda node: node["id"])
        used = [column for column in columns if column.type != "ignore"]
        values, labels = np.empty((len(nodes), len(used))), []
        for at, column in enumerate(used):
            values[:, at], named = _coded(column, [node.get(column.name) for node in nodes])
            labels.append(named)
        ignored = [column.name for column in columns if column.type == "ignore"]
        notes = ({name: str(node[name]) for name in ignored if name in node} for node in nodes)
        return cls(
            Texts.of(node["id"].partition(JOINER)[2] for node in nodes),
            values,
            labels,
            Texts.of(json.dumps(note) if note else "" for note in notes),
            twins_of(values),
        )

    @classmethod
    def restore(cls, arrays: Arrays) -> CaseTable:
        ids, notes = Texts.restore(arrays, "ids"), Texts.restore(arrays, "notes")
        labels = json.loads(arrays["labels"].tobytes())
        values = arrays["values"].reshape(len(ids), len(labels))
        return cls(ids, values, labels, notes, arrays["twins"])

    def arrays(self) -> Arrays:
        return {
            **self.ids.arrays("ids"),
            **self.notes.arrays("notes"),
            "labels": as_array(self.labels),
            "values": self.values.ravel(),
            "twins": self.twins,
        }

    def patched(self, dropped: Collection[str], added: CaseTable) -> CaseTable:
        """Without the `dropped` cases, and with those of a table that has the same columns."""
        if not dropped and not len(added.ids):
            return self
        old = self.ids.tolist()
        ids, notes = old + added.ids.tolist(), self.notes.tolist() + added.notes.tolist()
        rows = [row for row, id in enumerate(old) if id not in dropped]
        rows = sorted([*rows, *range(len(old), len(ids))], key=ids.__getitem__)
        values = np.vstack([self.values, added.values])
        for at, own in enumerate(self.labels):
            values[len(old) :, at] += len(own)
        values = values[rows]
        labels = [
            _recode(values[:, at], own + new) if own + new else []
            for at, (own, new) in enumerate(zip(self.labels, added.labels, strict=True))
        ]
        ordered = (Texts.of(texts[row] for row in rows) for texts in (ids, notes))
        return CaseTable(next(ordered), values, labels, next(ordered), twins_of(values))

    def value(self, at: int, number: float) -> Value:
        """What a number in the column `at` stands for."""
        if number != number:
            return None
        return self.labels[at][int(number)] if self.labels[at] else number

    def note(self, row: int) -> dict[str, Value]:
        note: dict[str, Value] = json.loads(self.notes[row] or "{}")
        return note


def as_array(value: Any) -> np.ndarray[Any, Any]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _coded(column: Column, cells: list[Any]) -> tuple[Floats, list[Any]]:
    if column.type == "number":
        numbers = np.array([x if type(x) in (float, int) else None for x in cells], np.float64)
        return np.where(np.isfinite(numbers), numbers, np.nan), []
    wanted = bool if column.type == "yes-no" else str
    labels = sorted({cell for cell in cells if type(cell) is wanted})
    codes = {label: code for code, label in enumerate(labels)}
    return np.array([codes[x] if type(x) is wanted else None for x in cells], np.float64), labels


def _recode(codes: Floats, labels: list[Any]) -> list[Any]:
    """Renumber `codes` in place by the sorted labels that are still in use, and give those."""
    is_known = ~np.isnan(codes)
    known = codes[is_known].astype(np.intp)
    used = sorted({labels[code] for code in np.unique(known)})
    places = {label: place for place, label in enumerate(used)}
    codes[is_known] = np.array([places.get(label, 0) for label in labels])[known]
    return used
