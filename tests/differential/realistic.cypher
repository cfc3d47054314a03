// Queries as analysts write them, one for each line. A final ORDER BY must be a total order.
MATCH (i:Item) RETURN count(i)
MATCH (i:Item) RETURN max(i.cost) IS NULL
MATCH (i:Item) RETURN 'P-100' IN collect(i.id)
MATCH (n) RETURN labels(n)[0] AS label, count(*) AS nodes ORDER BY nodes DESC, label
MATCH ()-[r]->() RETURN type(r), count(*) ORDER BY count(*) DESC, type(r)
MATCH (a)-[r]->(b) RETURN DISTINCT labels(a), type(r), labels(b)
MATCH (i:Item) UNWIND keys(i) AS key RETURN key, count(*) AS uses ORDER BY key
MATCH (i:Item {id: 'P-100'}) RETURN i
MATCH (i:Item {id: 'missing'}) RETURN i.id, i.cost
MATCH (s:Supplier {id: 'S1'})-[o:SUPPLIES]->(i) RETURN *
MATCH (i:Item) WHERE i.cost IS NULL RETURN i.id ORDER BY i.id
MATCH (i:Item) WHERE i.cost > 1 AND i.cost <= 12 RETURN i.id, i.cost ORDER BY i.cost DESC, i.id LIMIT 5
MATCH (i:Item) RETURN i.id ORDER BY i.id SKIP 5 LIMIT 5
MATCH (i:Item) WHERE toLower(i.description) CONTAINS 'm6' RETURN i.id, i.description
MATCH (i:Item) WHERE i.id =~ 'P-10[0-3]' OR i.id STARTS WITH 'WB' RETURN i.id
MATCH (i:Item) WHERE i.id IN $strs RETURN i.id, i.kind
MATCH (i:Item) WHERE NOT i.kind IN ['part', 'product'] RETURN i {.id, .kind, .cost}
MATCH (i:Item) RETURN i.kind, count(*), round(avg(i.cost), 1), min(i.cost), max(i.cost)
MATCH (i:Item) RETURN i.kind, sum(i.cost) AS total ORDER BY sum(i.cost) * -1, i.kind
MATCH (i:Item) RETURN i.kind AS kind, 100.0 * count(i.cost) / count(*) AS costed_percent
MATCH (i:Item) RETURN i.category, count(*) > 2 AND max(i.cost) > 3 AS is_major
MATCH (i:Item) RETURN percentileCont(i.cost, 0.5) AS median, percentileDisc(i.cost, 0.9), stDev(i.cost)
MATCH (i:Item) RETURN CASE WHEN i.cost IS NULL THEN 'none' WHEN i.cost < 2 THEN 'low' ELSE 'high' END AS band, count(*)
MATCH (i:Item) RETURN sum(CASE WHEN i.lifecycle = 'obsolete' THEN 1 ELSE 0 END) AS obsolete, count(DISTINCT i.category)
MATCH (i:Item) WITH avg(i.cost) AS mean MATCH (j:Item) WHERE j.cost > mean RETURN j.id, j.cost - mean
MATCH (i:Item) WITH i ORDER BY i.id RETURN i.kind, collect(i.id)[..2] AS examples
MATCH (i:Item) WHERE i.cost IS NOT NULL WITH i ORDER BY i.cost DESC, i.id RETURN i.kind, collect(i)[0].id AS dearest
MATCH (i:Item) WITH i ORDER BY i.id LIMIT 5 WHERE i.cost > 2 RETURN i.id
MATCH (i:Item) WITH i.mpn AS mpn, collect(i.id) AS ids WHERE mpn IS NOT NULL AND size(ids) > 1 RETURN mpn, coll.sort(ids)
MATCH (a:Item), (b:Item) WHERE a.mpn = b.mpn AND a.id < b.id RETURN a.id, b.id
MATCH (a:Item), (b:Item) WHERE a.mpn = b.mpn AND elementId(a) < elementId(b) RETURN count(*)
MATCH (i:Item) RETURN split(i.id, '-')[0] AS prefix, max(toInteger(split(i.id, '-')[1])) AS last
MATCH (i:Item) RETURN i.id + ': ' + coalesce(i.description, '?') + ' (' + toString(i.cost) + ')' AS line
MATCH (i:Item) WHERE i.base_id IS NOT NULL RETURN i.base_id, max(i.id) AS latest
MATCH (:Item {id: 'WB-1'})-[l:CONTAINS]->(c) RETURN c.id, l.quantity, l.quantity * c.cost AS cost
MATCH (a:Item)-[l:CONTAINS]->(c:Item) RETURN a.id, sum(l.quantity * c.cost) AS cost ORDER BY cost DESC, a.id
MATCH (:Item {id: 'WB-1'})-[:CONTAINS*]->(p:Item) WHERE NOT (p)-[:CONTAINS]->() RETURN DISTINCT p.id
MATCH p = (:Item {id: 'WB-1'})-[:CONTAINS*]->(c) RETURN c.id, sum(reduce(q = 1.0, l IN relationships(p) | q * coalesce(l.quantity, 1)))
MATCH p = (:Item {id: 'P-100'})<-[:CONTAINS*1..5]-(top:Item {kind: 'product'}) RETURN [n IN nodes(p) | n.id] AS route, length(p)
MATCH p = (t:Item {kind: 'product'})-[:CONTAINS*]->() RETURN t.id, max(length(p)) AS depth
MATCH p = (:Item {id: 'WB-2'})-[:CONTAINS*..2]->() RETURN p
MATCH (:Item {id: 'WB-1'})-[ls:CONTAINS*]->(c) WHERE all(l IN ls WHERE coalesce(l.fitted, true)) RETURN DISTINCT c.id
MATCH (:Item {id: 'WB-1'})-[:CONTAINS]->{1,3}(c) RETURN c.id, count(*)
MATCH (:Item {id: 'WB-1'}) (()-[l:CONTAINS]->() WHERE l.quantity >= 1)+ (c) RETURN c.id, size(l)
MATCH (:Item {id: 'WB-1'})-[:CONTAINS*]->(p)<-[:CONTAINS*]-(:Item {id: 'WB-2'}) RETURN DISTINCT p.id
MATCH (i:Item) WHERE (i)-[:SIMILAR_TO*]->(i) RETURN i.id
MATCH (a:Item {id: 'WB-1'}), (b:Item {id: 'P-104'}), p = shortestPath((a)-[:CONTAINS*]->(b)) RETURN length(p)
MATCH p = allShortestPaths((:Item {id: 'WB-1'})-[:CONTAINS*]->(:Item {id: 'P-104'})) RETURN [n IN nodes(p) | n.id]
MATCH p = shortestPath((:Item {id: 'WB-1'})-[:CONTAINS*]->(:Item {id: 'P-100'})) WHERE length(p) > 1 RETURN length(p)
MATCH p = ANY SHORTEST (:Item {id: 'WB-1'})-[:CONTAINS]->+(:Item {id: 'P-104'}) RETURN length(p)
MATCH (i:Item {kind: 'part'}) WHERE NOT EXISTS { (i)<-[:CONTAINS]-() } RETURN i.id
MATCH (i:Item) RETURN i.id, COUNT { (i)<-[:CONTAINS]-() } AS uses ORDER BY uses DESC, i.id LIMIT 3
MATCH (i:Item) OPTIONAL MATCH (i)<-[o:SUPPLIES]-(s) RETURN i.id, count(s), min(o.price), max(o.price) - min(o.price)
MATCH (i:Item) OPTIONAL MATCH (i)<-[:SUPPLIES]-(s) WITH i, s WHERE s IS NULL RETURN i.id
MATCH (s:Supplier)-[:SUPPLIES]->(i) WITH i, collect(DISTINCT s) AS ss WHERE size(ss) = 1 RETURN i.id, ss[0].name
MATCH (i:Item) CALL (i) { MATCH (i)<-[o:SUPPLIES]-(s) RETURN s.id AS supplier, o.price AS price ORDER BY price, supplier LIMIT 1 } RETURN i.id, supplier, price
MATCH (s:Supplier) CALL { WITH s MATCH (s)-[:SUPPLIES]->(i) RETURN count(i) AS items } RETURN s.id, items
MATCH (s:Supplier) RETURN s {.id, capabilities: COLLECT { MATCH (s)-[:HAS_CAPABILITY]->(c) RETURN c.id ORDER BY c.id }}
MATCH (s:Supplier) WHERE all(x IN ['welding', 'plating'] WHERE (s)-[:HAS_CAPABILITY]->(:Capability {id: x})) RETURN s.id
MATCH (s:Supplier)-[:HAS_CAPABILITY]->(c) RETURN s.id, string.join(coll.sort(collect(c.id)), ', ')
MATCH (a:Supplier)-[:SUPPLIES]->(i)<-[:SUPPLIES]-(b:Supplier) WHERE a.id < b.id RETURN a.id, b.id, count(DISTINCT i)
MATCH (a:Supplier)-[:LINKED_TO]-(b)-[:LINKED_TO]-(c)-[:LINKED_TO]-(a) RETURN count(*) / 6 AS triangles
MATCH (s:Supplier)-[o:SUPPLIES WHERE o.lead_time_days > 5]->(i) RETURN s.name, avg(o.lead_time_days)
MATCH ()-[l:CONTAINS]->() WHERE l.valid_from <= date() AND (l.valid_to IS NULL OR l.valid_to >= $date) RETURN count(l)
MATCH ()-[l:CONTAINS]->() RETURN l.valid_from.year AS year, count(*) ORDER BY year
MATCH ()-[l:CONTAINS]->(c) RETURN c.id, duration.inDays(l.valid_from, l.valid_to).days, l.valid_to + duration({months: 6})
MATCH (a)-[l:CONTAINS]->() UNWIND l.alternates AS id MATCH (b:Item {id: id}) RETURN a.id, b.id
MATCH ()-[e:INTERACTED]->() RETURN date.truncate('month', e.time) AS month, count(*) ORDER BY month
MATCH ()-[e:INTERACTED]->() RETURN left(toString(e.time), 7) AS month, toString(max(e.time))
MATCH (u:User)-[e:INTERACTED]->() WHERE e.time > datetime('2026-01-01') - duration('P300D') RETURN u.factory, count(e), avg(e.rating)
MATCH (:User {id: 'u1'})-[:INTERACTED]->()<-[:INTERACTED]-(other)-[:INTERACTED]->(i) RETURN i.id, count(DISTINCT other)
MATCH (a:Item)-[s:SIMILAR_TO]-(b) WHERE s.score >= 0.5 AND b.cost < a.cost RETURN a.id, b.id, round(s.score, 2)
MATCH (t:Topic)<-[:IN_TOPIC]-(i) RETURN t.label, count(i) * 1.0 / t.size AS share, t.size
MATCH (c:DesignCase {case_base: 'b'}) WHERE c.load >= 100 RETURN c.case_id, abs(c.load - 200) AS distance ORDER BY distance, c.case_id
MATCH (i:Item {kind: 'product'}) RETURN i.id AS id UNION MATCH (s:Supplier) RETURN s.id AS id
CALL () { MATCH (i:Item) RETURN i.id AS id UNION ALL MATCH (s:Supplier) RETURN s.id AS id } RETURN count(id)
MATCH (n:Item|Supplier) WHERE n.id ENDS WITH '1' RETURN n.id, n:Item
MATCH (i:Item) LET gross = i.cost * 1.2 FILTER gross > 3 RETURN i.id, gross
UNWIND ['P-100', 'missing'] AS id OPTIONAL MATCH (i:Item {id: id}) RETURN id, i IS NOT NULL AS exists
RETURN vector.similarity.cosine([1, 2], [2, 1.5]), vector.similarity.euclidean([1, 2], [2, 1.5])
CALL db.labels()
CALL db.relationshipTypes() YIELD relationshipType RETURN relationshipType ORDER BY relationshipType
CALL db.propertyKeys() YIELD propertyKey RETURN count(*) > 0
