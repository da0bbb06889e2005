// As events.cypher, but with one undated entry per relationship. A negative weight shows through its sum.
// `marked` and `uneven` say whether any `_result` and `weights` exist. As literals, the planner drops what is false.
MATCH (a)-[r:{{types}}]->(b) WHERE id(a) IN $nodes AND (NOT {{marked}} OR r._result IS NULL)
RETURN {{by_type}} collect(id(a)) AS sources, collect(id(b)) AS targets, collect(coalesce(toFloatOrNull(coalesce(CASE
  WHEN {{uneven}} AND r.weights IS NOT NULL AND r._hash IS NOT NULL
  THEN coalesce([each IN r.weights WHERE each < 0][0], reduce(sum = 0.0, each IN r.weights | sum + each))
  WHEN {{mapped}} AND r._hash IS NULL THEN r.{{weight}}
  ELSE r.weight
END, 1.0)), NaN)) AS weights
