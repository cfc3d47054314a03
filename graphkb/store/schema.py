"""Verifies the constraints and indexes, and creates those that are missing."""

import random
import time
import uuid
from functools import partial

from graphkb.errors import AuthenticationError, ConflictError, StoreError, UnavailableError
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import FORMAT, meta_id, read_any_format
from graphkb.store.ownership import SchemaRule, create_clash_error, get_labels, get_schema_rules

_MAX_ATTEMPTS = 8
_MAX_REPORTED_IDS = 5


def ensure_schema(db: Database) -> None:
    """Create the missing constraints and indexes, and then the store's record if it is missing.

    Two commands that do this at once can fail each other in ways that the driver does not retry.
    Every step is idempotent, so the one that failed starts again.
    """
    is_new = not read_any_format(db)["store"]
    if is_new:
        _check_foreign_constraints(db)
    for attempts_left in reversed(range(_MAX_ATTEMPTS)):
        try:
            for rule in find_missing_rules(db):
                _check_unique(db, rule)
                db.write(partial(_create_rule, rule))
            if is_new:
                db.write(_create_store_record)
            return
        except AuthenticationError, UnavailableError:
            raise
        except StoreError:
            if not attempts_left:
                raise
            time.sleep(random.uniform(0.05, 0.4))


def find_missing_rules(db: Database) -> list[SchemaRule]:
    """Return the rules that `db` lacks. One that exists under another name is not missing."""
    indexes = db.read("SHOW INDEXES YIELD type, labelsOrTypes, properties, owningConstraint")
    existing = {
        (*labels, *properties, is_unique)
        for type, labels, properties, constraint in indexes
        if type == "RANGE"
        for is_unique in (False, bool(constraint))
    }
    return [x for x in get_schema_rules() if (x.label, x.property, x.is_unique) not in existing]


def _check_foreign_constraints(db: Database) -> None:
    """Another application's constraint claims its label, even before it has any nodes."""
    constrained = {
        label
        for name, labels in db.read("SHOW CONSTRAINTS YIELD name, labelsOrTypes")
        if not name.startswith("graphkb_")
        for label in labels or ()
    }
    if clashes := [label for label in get_labels() if label in constrained]:
        raise create_clash_error(db, "constraints", clashes)


def _check_unique(db: Database, rule: SchemaRule) -> None:
    if not rule.is_unique:
        return
    duplicates = db.read(
        f"MATCH (n:{rule.label}) WITH n.{rule.property} AS value, count(*) AS node_count "
        "WHERE value IS NOT NULL AND node_count > 1 RETURN value LIMIT $limit",
        limit=_MAX_REPORTED_IDS,
    )
    if duplicates:
        raise ConflictError(
            f"The unique constraint on {rule.label}.{rule.property} is missing, and cannot be "
            f"created because several nodes share each of these values: "
            f"{', '.join(repr(value) for (value,) in duplicates)}. Merge or delete them in Cypher."
        )


def _create_rule(rule: SchemaRule, tx: Transaction) -> None:
    tx.run(rule.statement)


def _create_store_record(tx: Transaction) -> None:
    tx.run(
        "MERGE (store:Meta {id: $id}) ON CREATE SET store.format = $format, store.uuid = $uuid",
        id=meta_id("store"),
        format=FORMAT,
        uuid=uuid.uuid4().hex,
    )
