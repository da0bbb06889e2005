// As events.cypher, but with one undated entry per relationship. A negative weight shows through its sum.
// $marked and $uneven say whether any `_result` and `weights` exist: looking for them is a fifth of the time.
MATCH (a)-[r:{{types}}]->(b) WHERE id(a) IN $nodes AND CASE WHEN $marked THEN r._result END IS NULL
RETURN type(r) AS type, collect(id(a)) AS sources, collect(id(b)) AS targets, collect(CASE
  WHEN $uneven AND r.weights IS NOT NULL AND r._hash IS NOT NULL
  THEN coalesce([each IN r.weights WHERE each < 0][0], reduce(sum = 0.0, each IN r.weights | sum + each))
  WHEN $mapped AND r._hash IS NULL THEN coalesce(toFloatOrNull(coalesce(r.{{weight}}, 1.0)), NaN)
  ELSE coalesce(toFloatOrNull(coalesce(r.weight, 1.0)), NaN)
END) AS weights
