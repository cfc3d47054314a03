// Forms that the embedded server evaluates differently from Neo4j unless they are rewritten.
MATCH (i:Item) RETURN NOT count(*) > 1 AS a, max(i.cost) IS NULL OR min(i.cost) = 0 AS b
MATCH (i:Item) RETURN i.kind AS kind, count(*) AS n ORDER BY max(i.id)
MATCH (i:Item)-->(j) WITH i, i {.id, n: count(j)} AS m RETURN m
MATCH (i:Item) WITH DISTINCT i.kind AS kind WHERE i.kind = 'part' RETURN kind
MATCH (i:Item) RETURN DISTINCT i.kind AS kind ORDER BY size(i.kind), kind
MATCH (a:Item) OPTIONAL MATCH (a)-[:CONTAINS]->(b:Topic) WITH a, count(b) AS n RETURN a.id, n
MATCH (i:Item) WHERE CASE WHEN any(y IN [3] WHERE y = 3) THEN false END RETURN count(*)
UNWIND [[], [true, null], [false, null], [true, true, null], null] AS l RETURN all(x IN l WHERE x), [any(x IN l WHERE x)], none(x IN l WHERE x), single(x IN l WHERE x)
OPTIONAL MATCH (i:Item {id: 'missing'}) RETURN [(i)--(j) | j.id], exists((i)--())
MATCH (i:Item) WITH {`a.b`: i.cost} AS `m n` RETURN `m n`.`a.b` ORDER BY `m n`.`a.b`
MATCH (z:Item {id: 'missing'})-[r]->(a) RETURN *, z . id
UNWIND [datetime('2020-01-01T00:00Z'), datetime('2020-01-01T00:00:01.250+02:00'), datetime('2020-06-01T10:00[Europe/Berlin]')] AS t RETURN toString(t)
RETURN round(-2.5, 0), round(1e20), toBoolean(' true'), coll.max([1, null]), nullIf([null], [null]), coll.indexOf([[null]], [null])
UNWIND [1, 2, 3] AS x RETURN percentileCont(x, 0.5), percentileCont(x, 0.25)
UNWIND [1, '1'] AS x RETURN x =~ '1'
RETURN string.join(['a', null, ''], '-'), string.join([], '-'), string.indexOf('😀bc', 'c'), coll.zip([1, 2], [3])
RETURN sin(1), cos(1), tan(1), asin(2), acos(0.5), atan(1), atan2(1, 2), degrees(1), radians(1), e(), pi(), exp(1), isNaN(1), lower('A'), character_length('😀')
RETURN coll.insert([1], 1, 2), coll.remove([1, 2], 1), toBooleanOrNull(1.5), rand() < 1, timestamp() > 0
