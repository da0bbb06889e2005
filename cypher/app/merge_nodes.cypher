// The old node's labels, properties and relationships that are its user's pass to the new one.
// Where both have a property and disagree, the old value is kept as `name (old id)`.
MATCH (old) WHERE id(old) = $old
MATCH (new) WHERE id(new) = $new
SET new:$(labels(old))
FOREACH (name IN [name IN keys(old) WHERE NOT name IN
                  coalesce(old._fields, []) + coalesce(old._results, []) + ['_fields', '_hash', '_results', $keyName]] |
  SET new[CASE WHEN new[name] IS NULL OR new[name] = old[name] THEN name
               ELSE name + ' (' + toString(old.{{key}}) + ')' END] = old[name])
WITH old, new, COLLECT {
  MATCH (old)-[r]-()
  WHERE r._result IS NULL AND (r._hash IS NULL OR any(name IN keys(r) WHERE NOT name IN
        coalesce(r._fields, []) + ['_fields', '_hash', 'weight', 'weights', 'times', 'sources']))
  RETURN DISTINCT r
} AS theirs
CALL (old, new, theirs) {
  UNWIND theirs AS r
  WITH r, CASE startNode(r) WHEN old THEN new ELSE startNode(r) END AS source,
       CASE endNode(r) WHEN old THEN new ELSE endNode(r) END AS target
  CREATE (source)-[moved:$(type(r))]->(target)
  SET moved = properties(r)
}
DETACH DELETE old
