"""The functions and operators that are verified on the embedded server, and their corrections.

A function that is not listed here is rejected. A correction is a Cypher template over the
arguments `$0`, `$1` and `$2`. In it, `REJECT(name)` fails the query with `REJECTIONS[name]` when
it is evaluated, so only the values on which the servers differ cause a rejection.
"""

from collections.abc import Iterator

from graphkb.store.cypher_parser import Node

_AGGREGATE_NAMES = "avg collect count max min percentilecont percentiledisc stdev stdevp sum"
# These agree with Neo4j without a correction.
_VERIFIED_NAMES = """
    abs acos asin atan atan2 ceil cos degrees e exp floor isnan log log10 pi radians rand sign sin
    sqrt tan
    btrim char_length character_length left lower ltrim replace reverse right rtrim split substring
    tolower toupper trim upper
    coalesce head isempty last range size tail
    coll.distinct coll.flatten coll.insert coll.min coll.remove coll.sort
    elementid endnode exists id keys labels nodes properties relationships startnode type
    date date.truncate datetime datetime.truncate duration duration.between duration.indays
    duration.inmonths duration.inseconds timestamp
"""
AGGREGATES = frozenset(_AGGREGATE_NAMES.split())
VERIFIED_FUNCTIONS = AGGREGATES | frozenset(_VERIFIED_NAMES.split())

REJECTIONS = {
    "boolean": "A condition must be a boolean. Compare the value, as in `i.cost IS NOT NULL`.",
    "concatenation": "The embedded server formats a datetime differently in `+`. Use toString().",
    "length": "length() takes a path. Use size() for a string or a list.",
    "list": "A slice takes a list. Use substring() for a string.",
    "number_format": (
        "The embedded server cannot convert text such as 0x1F, 1_000 or `- 5`, or with over 18 "
        "digits, to a number. Filter out such text first."
    ),
    "precision": "The precision of round() cannot be negative.",
    "text": "The embedded server converts only scalars to text. Convert each element or property.",
    "vector": "Vectors must have the same size, and must not be all zeros for the cosine.",
}

_IS_SCALAR = " OR ".join(
    f"$0 IS :: {name}" for name in ("STRING", "INTEGER", "FLOAT", "BOOLEAN", "DATE", "DURATION")
)
# The embedded server omits zero seconds, and pads the fraction with zeros.
_TO_STRING = f"""CASE WHEN {_IS_SCALAR} THEN toString($0) WHEN $0 IS :: ZONED DATETIME THEN
    left(toString($0), 16) + ':' + right(toString(100 + $0.second), 2)
    + rtrim(rtrim('.' + right(toString(1000000000 + $0.nanosecond), 9), '0'), '.')
    + ltrim(substring(toString($0), 16), ':.0123456789') ELSE REJECT(text) END"""
_OTHER_NUMBER_FORMAT = (
    "(?i) *([+-] +[0-9]+|[+-]?(0[xo][0-9a-f_.p]+|[0-9.]+_[0-9_.e+-]*|[0-9]{19,})) *"
)
_TO_NUMBER = f"""CASE WHEN CASE WHEN $0 IS :: STRING THEN $0 =~ '{_OTHER_NUMBER_FORMAT}' END
    THEN REJECT(number_format) ELSE FUNCTION($0) END"""
_TO_BOOLEAN = "CASE WHEN $0 IS :: STRING THEN FUNCTION(trim($0)) ELSE FUNCTION($0) END"
_ROUND = "CASE WHEN abs($0) > 1e18 THEN toFloat($0) ELSE round($0) END"
_HAS_ANY = "CASE WHEN $0 IS NOT NULL THEN reduce($y = false, $x IN $1 | $y OR $x IN $0) END"
_IS_CONCATENATION = "$0 IS :: STRING NOT NULL AND $1 IS :: ZONED DATETIME NOT NULL"

# By function name or operator, and argument count.
CORRECTIONS = {
    ("tostring", 1): _TO_STRING,
    ("tostringornull", 1): _TO_STRING,
    **{
        (name.lower(), 1): template.replace("FUNCTION", name)
        for type_name, template in (
            ("Integer", _TO_NUMBER),
            ("Float", _TO_NUMBER),
            ("Boolean", _TO_BOOLEAN),
        )
        for name in (f"to{type_name}", f"to{type_name}OrNull")
    },
    ("round", 1): _ROUND,
    ("round", 2): f"""CASE WHEN $1 < 0 THEN REJECT(precision) WHEN $1 = 0 THEN {_ROUND}
        ELSE round($0, $1) END""",
    ("round", 3): "CASE WHEN $1 < 0 THEN REJECT(precision) ELSE round($0, $1, $2) END",
    ("length", 1): """CASE WHEN $0 IS :: STRING NOT NULL THEN REJECT(length)
        ELSE size(relationships($0)) END""",
    # Neo4j returns an element unchanged, so possibly an integer, when it needs no interpolation.
    ("percentilecont", 2): """CASE WHEN ($1 * (count($0) - 1)) % 1 = 0 THEN percentileDisc($0, $1)
        ELSE percentileCont($0, $1) END""",
    ("nullif", 2): "CASE WHEN $0 = $1 THEN null ELSE $0 END",
    ("coll.indexof", 2): """CASE WHEN $0 IS NOT NULL AND $1 IS NOT NULL
        THEN coalesce([$x IN range(0, size($0) - 1) WHERE $0[$x] = $1][0], -1) END""",
    ("coll.max", 1): "last(coll.sort($0))",
    ("coll.hasallof", 2): """CASE WHEN $0 IS NOT NULL
        THEN reduce($y = true, $x IN $1 | $y AND $x IN $0) END""",
    ("coll.hasanyof", 2): _HAS_ANY,
    ("coll.hasnoneof", 2): f"NOT {_HAS_ANY}",
    ("coll.zip", 2): """CASE WHEN size($0) + size($1) IS NOT NULL THEN [$x IN
        range(0, CASE WHEN size($0) > size($1) THEN size($0) ELSE size($1) END - 1)
        | [$0[$x], $1[$x]]] END""",
    ("string.indexof", 2): """CASE WHEN $0 = $0 AND $1 = '' THEN 0 WHEN $0 CONTAINS $1
        THEN size(split($0, $1)[0]) WHEN size($0) + size($1) IS NOT NULL THEN -1 END""",
    ("string.join", 2): """CASE WHEN $1 IS NOT NULL THEN substring(reduce($y = '', $x IN $0 |
        $y + CASE WHEN $x IS NULL THEN '' ELSE $1 + replace($x, 'a', 'a') END), size($1)) END""",
    ("string.regexreplace", 3): """CASE WHEN size($0) + size($1) + size($2) IS NOT NULL
        THEN text.regexReplace($0, $1, $2) END""",
    ("vector.similarity.cosine", 2): """CASE WHEN $0 IS NULL OR $1 IS NULL THEN null
        WHEN size([$x IN $0 WHERE $x <> 0]) * size([$x IN $1 WHERE $x <> 0]) = 0
        THEN REJECT(vector)
        ELSE (1 + vector.similarity.cosine($0, $1)) / 2 END""",
    ("vector.similarity.euclidean", 2): """CASE WHEN $0 IS NULL OR $1 IS NULL THEN null
        WHEN size($0) <> size($1) OR size($0) = 0 THEN REJECT(vector)
        ELSE 1 / reduce($y = 1.0, $x IN range(0, size($0) - 1) | $y + ($0[$x] - $1[$x]) ^ 2) END""",
    ("=~", 2): "CASE WHEN $0 IS :: STRING THEN $0 =~ $1 END",
    ("+", 2): f"""CASE WHEN ({_IS_CONCATENATION})
        OR ($1 IS :: STRING NOT NULL AND $0 IS :: ZONED DATETIME NOT NULL)
        THEN REJECT(concatenation) ELSE $0 + $1 END""",
}
# The embedded server can take a quantifier for the whole expression around it. Here $0 is the
# list of its predicate's values.
QUANTIFIER_CORRECTIONS = {
    "ANY": "true IN $0",
    "NONE": "NOT true IN $0",
    "ALL": "NOT false IN $0",
    "SINGLE": """CASE WHEN size([$x IN $0 WHERE $x = true]) > 1 THEN false
        WHEN size([$x IN $0 WHERE $x IS NULL]) = 0 THEN true IN $0 END""",
}
REQUIRE_BOOLEAN = "CASE WHEN $0 IS :: BOOLEAN THEN $0 ELSE REJECT(boolean) END"
REQUIRE_LIST = "CASE WHEN $0 IS :: LIST<ANY> THEN $0 ELSE REJECT(list) END"


def is_aggregate(node: Node) -> bool:
    return node.kind in ("function", "distinct_function") and node.value in AGGREGATES


def find_aggregates(node: Node) -> Iterator[Node]:
    """Yield the outermost aggregates in `node`. Those of a subquery belong to the subquery."""
    if is_aggregate(node):
        yield node
    elif node.kind != "subquery":
        for child in node.children:
            yield from find_aggregates(child)
