"""A seeded generator of read queries whose results Cypher defines completely."""

import random

from tests.differential.expressions import SCALARS, expand_production, generate_expression

RELATIONSHIPS = [
    *[("Item", "CONTAINS", "Item")] * 4,
    ("Item", "SIMILAR_TO", "Item"),
    *[("Supplier", "SUPPLIES", "Item")] * 2,
    ("Supplier", "HAS_CAPABILITY", "Capability"),
    ("Supplier", "LINKED_TO", "Supplier"),
    ("User", "INTERACTED", "Item"),
    ("Item", "IN_TOPIC", "Topic"),
    ("DesignCase", "RESULTED_IN", "Item"),
]
LABELS = ("Item", "Supplier", "User", "DesignCase", "Capability", "Topic")
NODE_FILTERS = [
    *["{id: 'WB-1'}", "{id: 'A-3'}", "{id: 'P-100'}", "{id: $str}", "{kind: 'part'}"] * 2,
    *["{id: 7}", "{id: null}", "{cost: 2}", "{base_id: 'R1'}", "{id: <str>}", "{mpn: 10}"],
]
LENGTHS = ("*", "*1..2", "*0..1", "*2", "*..3", "*0..", "*2..3")
QUANTIFIERS = ("+", "*", "{1,2}", "{2}", "{0,2}")
VALUE_TYPES = (*SCALARS, "int", "str", "bool", "ints", "strs", "datetime")


def generate_query(seed):
    return QueryGenerator(random.Random(seed)).generate_query()


class QueryGenerator:
    def __init__(self, rng):
        self.rng, self.scope, self.variable_count = rng, {}, 0
        # The server's shortcuts apply only to plain queries, so half have no nested expressions.
        self.is_plain = self.draw_chance(0.5)

    def draw_chance(self, probability):
        return self.rng.random() < probability

    def declare_variable(self, type):
        self.variable_count += 1
        self.scope[name := f"v{self.variable_count}"] = type
        return name

    def generate_value(self, type, aggregated_scope=None):
        if self.is_plain and type == "count":
            name = self.rng.choice(list(aggregated_scope))
            return self.rng.choice(("count(*)", f"count({name})", f"count(DISTINCT {name})"))
        scope = {} if aggregated_scope else self.scope
        depth = 0 if self.is_plain else self.rng.choice((0, 0, 1, 1, 2))
        return generate_expression(self.rng, type, scope, depth, aggregated_scope)

    def generate_query(self):
        if self.draw_chance(0.06):
            types = self.rng.choices(SCALARS, k=2)
            branches = []
            for _ in range(2):
                self.scope = {}
                body = self.generate_clauses(1)
                items = (f"{self.generate_value(x)} AS c{n}" for n, x in enumerate(types))
                branches.append(f"{body} RETURN {', '.join(items)}")
            return self.rng.choice((" UNION ", " UNION ALL ")).join(branches)
        return f"{self.generate_clauses(2)} {self.generate_projection('RETURN')}"

    def generate_clauses(self, max_count):
        clauses = [self.generate_match() if self.draw_chance(0.9) else self.generate_unwind()]
        choices = [
            self.generate_match,
            *[lambda: f"OPTIONAL {self.generate_match()}"] * 2,
            *[lambda: self.generate_projection("WITH")] * 3,
            self.generate_unwind,
            self.generate_call,
            self.generate_subquery_value,
        ]
        clauses += [self.rng.choice(choices)() for _ in range(self.rng.randint(0, max_count))]
        return " ".join(clauses)

    def generate_unwind(self):
        source, type = self.rng.choice(
            [("<ints>", "int"), ("<strs>", "str"), ("[<any>, <any>, <any>]", "any")]
        )
        source = expand_production(self.rng, source, self.scope, 1)
        return f"UNWIND {source} AS {self.declare_variable(type)}"

    def generate_call(self):
        outer_scope = dict(self.scope)
        imports = ", ".join(outer_scope)
        body = f"{self.generate_match()} {self.generate_projection('RETURN', is_subquery=True)}"
        self.scope = outer_scope | self.scope
        opening = self.rng.choice(("CALL (%s) {", "OPTIONAL CALL (%s) {", "CALL { WITH %s"))
        return f"{opening % imports} {body} }}"

    def generate_subquery_value(self):
        outer_scope = dict(self.scope)
        body = self.generate_clauses(1)
        if any(word in body for word in ("UNWIND ", "WITH ", "CALL ")):
            body += " RETURN 1 AS one"
        self.scope = outer_scope
        keyword, type = self.rng.choice((("COUNT", "int"), ("EXISTS", "bool")))
        return f"WITH *, {keyword} {{ {body} }} AS {self.declare_variable(type)}"

    def generate_node(self, label, visible_scope):
        filter = ""
        if label == "Item" and self.draw_chance(0.2):
            filter = " " + expand_production(
                self.rng, self.rng.choice(NODE_FILTERS), visible_scope, 0
            )
        name = self.declare_variable(label)
        if not filter and self.draw_chance(0.05):
            filter = f" WHERE {generate_expression(self.rng, 'bool', {name: label}, 1)}"
        return f"({name}{self.generate_labels(label)}{filter})"

    def generate_labels(self, label):
        if self.draw_chance(0.85):
            return f":{label}"
        other = self.rng.choice(LABELS)
        return self.rng.choice(("", "", f":{other}", f":{label}|{other}", f":!{other}", ":Missing"))

    def generate_match(self):
        if self.draw_chance(0.05):
            return self.generate_shortest_path()
        outer_scope = dict(self.scope)
        patterns = [self.generate_pattern(outer_scope) for _ in range(1 + self.draw_chance(0.1))]
        conditions = [self.generate_value("bool") for _ in range(self.rng.choice((0, 0, 0, 1, 1)))]
        items = [name for name, type in self.scope.items() if type == "Item"]
        if items and self.draw_chance(0.15):
            one, other = self.rng.choices(items, k=2)
            forms = ("NOT (@)-[:CONTAINS]->()", "(@)<-[:SUPPLIES]-()", "(@)-[:CONTAINS*]->(#)")
            form = self.rng.choice((*forms, "@ <> #", "@.id < #.id", "NOT (@)--(#)"))
            conditions.append(form.replace("@", one).replace("#", other))
        where = self.rng.choice((" AND ", " AND ", " OR ")).join(conditions)
        return f"MATCH {', '.join(patterns)}" + (f" WHERE {where}" if where else "")

    def generate_shortest_path(self):
        """Only `allShortestPaths` declares its path, since `shortestPath` picks any of a tie."""
        start, end = self.declare_variable("Item"), self.declare_variable("Item")
        relationship = self.rng.choice(
            ("-[:CONTAINS*]->", "-[*..3]-", "<-[:CONTAINS|SIMILAR_TO*]-")
        )
        clause = f"MATCH ({start}:Item {{id: 'A-3'}}), ({end}:Item) WHERE {start} <> {end} MATCH"
        pattern = f"({start}){relationship}({end})"
        if self.draw_chance(0.5):
            return f"{clause} {self.declare_variable('path')} = allShortestPaths({pattern})"
        names, length = ", ".join(self.scope), self.declare_variable("int")
        return f"{clause} p = shortestPath({pattern}) WITH {names}, length(p) AS {length}"

    def generate_pattern(self, outer_scope):
        bound = [name for name, type in self.scope.items() if type in LABELS]
        if bound and self.draw_chance(0.9):
            name = self.rng.choice(bound)
            label, text, hop_count = self.scope[name], f"({name})", self.rng.choice((1, 1, 2))
        else:
            label = self.rng.choice(("Item", "Item", "Item", *LABELS[:4]))
            text = self.generate_node(label, outer_scope)
            hop_count = self.rng.choice((0, 1, 1, 2))
        # Neo4j does not allow both kinds of repetition in one pattern.
        is_quantified = self.draw_chance(0.3)
        for _ in range(hop_count):
            start, type, end = self.rng.choice([x for x in RELATIONSHIPS if label in x])
            is_forward = self.draw_chance(0.6) if start == end else start == label
            text += self.generate_relationship(type, is_forward, start == end, is_quantified)
            label = end if is_forward else start
            reusable = [name for name in bound if self.scope[name] == label]
            if self.draw_chance(0.15):
                text += self.rng.choice(
                    ("()", f"({self.generate_labels(label)})", *(f"({x})" for x in reusable))
                )
            else:
                text += self.generate_node(label, outer_scope)
        return f"{self.declare_variable('path')} = {text}" if self.draw_chance(0.15) else text

    def generate_relationship(self, type, is_forward, is_recursive, is_quantified):
        left, right = ("-", "->") if is_forward else ("<-", "-")
        if is_recursive and self.draw_chance(0.35):
            name = self.declare_variable("relationships") if self.draw_chance(0.3) else ""
            if not is_quantified:
                filter = " {fitted: true}" if self.draw_chance(0.1) else ""
                return f"{left}[{name}:{type}{self.rng.choice(LENGTHS)}{filter}]{right}"
            quantifier = self.rng.choice(QUANTIFIERS)
            if self.draw_chance(0.5):
                return f"{left}[{name}:{type}]{right}{quantifier}"
            self.variable_count += 1
            inner = f"g{self.variable_count}"
            condition = generate_expression(self.rng, "bool", {inner: "Item"}, 1)
            return f"((){left}[{name}:{type}]{right}({inner}) WHERE {condition}){quantifier}"
        if self.draw_chance(0.15):
            left, right = "-", "-"
        name = self.declare_variable(type) if self.draw_chance(0.5) else ""
        other = self.rng.choice(("|SIMILAR_TO", "|MISSING", " {quantity: 2}", *[""] * 25))
        return f"{left}[{name}:{type}{other}]{right}"

    def generate_projection(self, keyword, is_subquery=False):
        is_final = keyword == "RETURN" and not is_subquery
        is_aggregating, outer_scope = self.draw_chance(0.5), dict(self.scope)
        probability = 0.6 if keyword == "WITH" else 0.15 * is_final
        kept = [name for name in outer_scope if self.draw_chance(probability)]
        types = (*VALUE_TYPES, "map", "duration", "any") if is_final else VALUE_TYPES
        key_types = self.rng.choices(types, k=self.draw_chance(0.4) + (not is_aggregating))
        values = [(self.generate_value(type), type) for type in key_types]
        if is_aggregating:
            types = (*VALUE_TYPES, "inexact", "map") if is_final else VALUE_TYPES
            for type in self.rng.choices(types, k=self.rng.randint(1, 2)):
                if self.is_plain and self.draw_chance(0.6):
                    values.append((self.generate_value("count", outer_scope), "int"))
                else:
                    values.append((self.generate_value(type, outer_scope), type))
        self.scope = {name: outer_scope[name] for name in kept}
        items, sort_keys = list(kept), []
        for text, type in values:
            if is_final and self.draw_chance(0.3):
                items.append(text)
                sort_keys.append(text)
            else:
                items.append(f"{text} AS {(name := self.declare_variable(type))}")
                sort_keys.append(text if self.draw_chance(0.2) else name)
        is_distinct = not is_aggregating and self.draw_chance(0.25)
        clause = f"{keyword} {'DISTINCT ' * is_distinct}{', '.join(dict.fromkeys(items))}"
        is_sortable = all(self.scope[name] in LABELS for name in kept) and not any(
            type in ("map", "inexact", "duration") for _, type in values
        )
        if is_sortable and self.draw_chance(0.4):
            sort_keys += [f"{name}.id" for name in kept]
            self.rng.shuffle(sort_keys)
            clause += " ORDER BY " + ", ".join(
                x + self.rng.choice(("", " DESC")) for x in sort_keys
            )
            clause += self.rng.choice(("", " LIMIT 3", " SKIP 1 LIMIT $int", " SKIP 2"))
        if keyword == "WITH" and self.draw_chance(0.3):
            clause += f" WHERE {self.generate_value('bool')}"
        return clause
