"""The grammar of generated expressions.

`GRAMMAR[type]` lists productions. `<type>` in one is an expression of that type, and `<type+x:t>`
has the variable `x` of type `t` in scope as well. Lists whose order Cypher leaves open are sorted.
"""

import re
from datetime import date

SCALARS = ("int", "float", "str", "bool", "date")
LITERALS = {
    "int": ["0", "1", "2", "3", "7", "-2", "10", "$int"],
    "float": ["0.0", "0.5", "2.0", "2.5", "-1.5", "100.0", "$float"],
    "str": ["''", "'P-100'", "'A'", "'M6'", "'part'", "'7'", "'2.5'", "' '", "'-'", "'ß'", "$str"],
    "bool": ["true", "false"],
    "date": ["date('2024-02-29')", "date('2020-01-31')", "date('2025-06-01')", "$date"],
    "datetime": ["datetime('2025-03-01T00:00:00Z')", "datetime('2025-03-31T01:30:15.25+02:00')"],
    "duration": ["duration('P1M')", "duration({days: 45})", "duration({hours: 36})"],
    "ints": ["[1, 2, 3]", "[]", "[2, null, 2]", "range(0, 4)"],
    "strs": ["['P-100', 'A-1']", "[]", "['part', null]", "$strs"],
}
PARAMETERS = {
    "int": 4,
    "float": 0.25,
    "str": "A-1",
    "strs": ["7", "P-101", "P-101"],
    "date": date(2024, 2, 29),
}
GRAMMAR = {
    "int": """<int> + <int>; <int> - <int>; <int> * <int>; <int> / 2; <int> % 3; -(<int>)
        abs(<int>)
        size(<str>); size(<list>); toInteger(<num>); toInteger(<str>); toIntegerOrNull(<any>)
        sign(<num>); <date>.year; <date>.month; <date>.week; <date>.dayOfWeek; <datetime>.hour
        <datetime>.epochSeconds; duration.inDays(<date>, <date>).days; <duration>.months
        <duration>.seconds; head(<ints>); last(<ints>); <ints>[<int>]; coll.max(<ints>)
        coll.min(<ints>); coll.indexOf(<strs>, <str>); string.indexOf(<str>, <str>)
        reduce(s = 0, x IN <ints> | s + <int+x:int>); char_length(<str>)""",
    "float": """<float> + <num>; <num> - <float>; <float> * <num>; <num> / 4.0; <float> % 2
        <num> ^ 2
        toFloat(<num>); toFloat(<str>); toFloatOrNull(<any>); round(<num>); round(<num>, 1)
        round(<num>, 0); round(<num>, 1, 'HALF_EVEN'); floor(<num>); ceil(<num>); abs(<float>)
        sqrt(abs(<num>)); log(1 + abs(<num>)); log10(1 + abs(<num>)); <float> / <int>""",
    "str": """<str> + <str>; <str> + <int>; <str> || <str>; toUpper(<str>); toLower(<str>)
        trim(<str>)
        ltrim(<str>); rtrim(<str>); btrim(<str>, 'P-'); left(<str>, 2); right(<str>, 3)
        substring(<str>, 1); substring(<str>, 2, 3); replace(<str>, <str>, <str>); reverse(<str>)
        toString(<int>); toString(<any>); toString(<datetime>); toString(<duration>); head(<strs>)
        toStringOrNull(<any>); <strs>[<int>]; string.join(<strs>, <str>); upper(<str>)
        string.regexReplace(<str>, '[0-9]+', '#'); reduce(s = '', x IN <strs> | s + <str+x:str>)
        {a: <str>, b: <int>}.a""",
    "bool": """<num> <op> <num>; <num> <op> <num>; <str> <op> <str>; <str> <op> <str>
        <any> <op> <any>
        <date> <op> <date>; <datetime> <op> <datetime>; <list> = <list>; <num> < <num> <= <num>
        <bool> AND <bool>; <bool> OR <bool>; <bool> XOR <bool>; NOT <bool>; <any> IS NULL
        <any> IS NOT NULL; <list> IS NULL; <str> IN <strs>; <num> IN <ints>; <any> IN [<any>, <any>]
        <str> STARTS WITH <str>; <str> ENDS WITH <str>; <any> CONTAINS <str>
        <str> =~ '(?i).*m6|P.*'
        <quantifier>(x IN <ints> WHERE <bool+x:int>); <quantifier>(x IN <strs> WHERE <bool+x:str>)
        isEmpty(<list>); isEmpty(<str>); toBoolean(<str>); <any> IS :: INTEGER; <any> IS :: STRING
        coll.hasAnyOf(<strs>, <strs>); coll.hasAllOf(<ints>, <ints>)
        coll.hasNoneOf(<ints>, <ints>)""",
    "date": """<date> + <duration>; <date> - <duration>; date(<datetime>); date(toString(<date>))
        date.truncate('month', <date>); date.truncate('week', <date>)
        date.truncate('year', <date>)""",
    "datetime": "<datetime> + <duration>; datetime.truncate('day', <datetime>)",
    "duration": """duration.between(<date>, <date>); duration.inMonths(<date>, <date>)
        duration.inSeconds(<datetime>, <datetime>); duration.between(<date>, <datetime>)
        <duration> + <duration>; <duration> * 2; duration({days: coalesce(<int>, 1)})""",
    "ints": """[<int>, <int>]; <ints> + <ints>; <ints> + <int>; tail(<ints>); reverse(<ints>)
        <ints>[<int>..]; <ints>[..<int>]; [x IN <ints> WHERE <bool+x:int>]; coll.sort(<ints>)
        [x IN <strs> | <int+x:str>]; coll.distinct(<ints>); coll.flatten([<ints>, <ints>])""",
    "strs": """[<str>, <str>]; split(<str>, <str>); <strs> + <strs>; <strs>[1..2]; coll.sort(<strs>)
        [x IN <strs> WHERE <bool+x:str> | <str+x:str>]""",
    "map": "{a: <any>, b: <list>}; [<any>, <any>]; coll.zip(<ints>, <strs>)",
}
CONDITIONALS = """coalesce(<T>, <T>); CASE WHEN <bool> THEN <T> ELSE <T> END; nullIf(<T>, <T>)
    CASE <any> WHEN <any> THEN <T> WHEN <any> THEN <T> END"""
# Expressions over a variable: ACCESSORS[variable's type][result's type], with `@` for its name.
ACCESSORS = {
    "Item": {
        "str": """@.id; @.id; @.kind; @.description; @.category; @.mpn; @.base_id; @['unit']
            labels(@)[0]""",
        "float": "@.cost",
        "int": """COUNT { (@)-[:CONTAINS]->() }
            COUNT { MATCH (@)<-[k:SUPPLIES]-() WHERE k.price > 1 }
            size([(@)--(k) | k]); COUNT { MATCH (@)-[:CONTAINS*]->(k) RETURN DISTINCT k }""",
        "bool": """EXISTS { (@)<-[:SUPPLIES]-() }; exists((@)-[:CONTAINS]->()); @:Item; @:Supplier
            EXISTS { MATCH (@)-[k:CONTAINS]-(j) WHERE <bool+k:CONTAINS> }; @.id = <any>
            @.id <op> <any>; @.id IN [<any>, <str>]; @.base_id <op> <any>
            @.id STARTS WITH <str>""",
        "strs": """coll.sort([(@)-[:CONTAINS]->(k) | k.id]); coll.sort(keys(@))
            coll.sort([(@)<-[k:SUPPLIES]-(j) WHERE <bool+k:SUPPLIES> | j.name])
            COLLECT { MATCH (@)-[:SIMILAR_TO]-(k) RETURN k.id ORDER BY k.id }""",
        "map": "@; @ {.id, .cost, extra: <any>}; @ {.*}; properties(@)",
    },
    "Supplier": {"str": "@.id; @.name", "int": "COUNT { (@)--() }", "map": "@"},
    "User": {"str": "@.id; @.factory"},
    "Capability": {"str": "@.id"},
    "Topic": {"str": "@.label", "int": "@.size"},
    "DesignCase": {"str": "@.case_id; @.case_base", "any": "@.load", "bool": "@.load <op> <any>"},
    "CONTAINS": {
        "num": "@.quantity",
        "str": "@.line; type(@); startNode(@).id; endNode(@).kind",
        "bool": "@.fitted; coalesce(@.fitted, true)",
        "date": "@.valid_from; @.valid_to",
        "strs": "@.alternates",
        "map": "@; @ {.quantity}",
    },
    "SUPPLIES": {"float": "@.price", "int": "@.lead_time_days", "str": "@.currency"},
    "INTERACTED": {"str": "@.type", "int": "@.rating", "datetime": "@.time"},
    "SIMILAR_TO": {"float": "@.score"},
    "IN_TOPIC": {"float": "@.score"},
    "path": {
        "int": "length(@); size(nodes(@))",
        "strs": "[k IN nodes(@) | k.id]; [k IN relationships(@) | type(k)]",
        "num": "reduce(q = 1, k IN relationships(@) | q * coalesce(k.quantity, 1))",
        "bool": "<quantifier>(k IN nodes(@) WHERE k.cost > 1)",
        "map": "@",
    },
    "relationships": {"int": "size(@)", "strs": "[k IN @ | k._number]"},
}
AGGREGATES = {
    "int": """count(*); count(<any>); count(DISTINCT <str>); sum(<int>); sum(DISTINCT <int>)
        min(<int>); max(<int>); size(collect(<any>)); percentileDisc(<int>, 0.5)""",
    "float": "min(<float>); max(<float>); sum(<float>); percentileCont(<float>, 0.5)",
    "inexact": "avg(<num>); stDev(<num>); stDevP(<num>); percentileCont(<int>, 0.25)",
    "str": "min(<str>); max(<str>)",
    "date": "min(<date>); max(<date>)",
    "datetime": "max(<datetime>)",
    "ints": "coll.sort(collect(<int>))",
    "strs": "coll.sort(collect(<str>)); coll.sort(collect(DISTINCT <str>))",
}
WORDS = {
    "op": ["=", "=", "<>", "<", "<=", ">", ">="],
    "quantifier": ["all", "any", "none", "single"],
}
UNIONS = {"num": ("int", "float"), "list": ("ints", "strs"), "any": SCALARS}


def split_productions(text):
    return [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]


def generate_expression(rng, type, scope, depth, aggregated_scope=None):
    """`scope` maps variables to types. With `aggregated_scope`, leaves aggregate over that."""
    if type in WORDS:
        return rng.choice(WORDS[type])
    types = {type}
    if type in UNIONS:
        types.add(type := rng.choice(UNIONS[type]))
    if type == "inexact" or (aggregated_scope and type in AGGREGATES and depth <= 0):
        production = rng.choice(split_productions(AGGREGATES[type]))
        return expand_production(rng, production, aggregated_scope, rng.choice((0, 0, 1)))
    if depth <= 0:
        accessors = [name for name, kind in scope.items() if kind in types] * 3 + [
            production.replace("@", name)
            for name, kind in scope.items()
            for result in sorted(types)
            for production in split_productions(ACCESSORS.get(kind, {}).get(result, ""))
            if depth == 0 or "<" not in production.replace("<-", "")
        ]
        if accessors and rng.random() < 0.7:
            return expand_production(rng, rng.choice(accessors), scope, -1)
        if type in LITERALS:
            return "null" if rng.random() < 0.03 else rng.choice(LITERALS[type])
    is_conditional = type != "map" and rng.random() < 0.15
    productions = CONDITIONALS.replace("<T>", f"<{type}>") if is_conditional else GRAMMAR[type]
    production = rng.choice(split_productions(productions))
    return expand_production(rng, production, scope, depth - 1, aggregated_scope)


def expand_production(rng, production, scope, depth, aggregated_scope=None):
    def expand_placeholder(match):
        type, variable, variable_type = match.groups()
        inner_scope = {**scope, variable: variable_type} if variable else scope
        inner_depth = rng.randint(0, depth) if depth > 0 else depth
        # An aggregate is not allowed in the body of a loop.
        inner_aggregated = None if variable or rng.random() < 0.3 else aggregated_scope
        text = generate_expression(rng, type, inner_scope, inner_depth, inner_aggregated)
        is_argument = re.search(r"[(\[,:] ?$", production[: match.start()]) and (
            production[match.end() :].startswith((",", ")", "]", "}"))
        )
        is_atom = re.fullmatch(r"[\w.$]+(\([^()]*\))?|'[^']*'", text) or type in WORDS
        return text if is_atom or is_argument or match[0] == production else f"({text})"

    return re.sub(r"<([a-z]+)(?:\+(\w+):(\w+))?>", expand_placeholder, production)
