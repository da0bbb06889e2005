// Further columns are written only where the user has no property of that name.
UNWIND range(0, size($hashes) - 1) AS i
MATCH ()-[r]->() WHERE id(r) = $relationships[i]
FOREACH (name IN coalesce(r._fields, []) | REMOVE r[name])
WITH r, i, { {{properties}} } AS further
WITH r, i, further, [name IN $names WHERE r[name] IS NULL AND further[name] IS NOT NULL] AS free
FOREACH (name IN coalesce(free, []) | SET r[name] = further[name])
SET r._hash = $hashes[i], r.weight = $weight[i], r.times = $times[i], r.weights = $weights[i],
    r.sources = $sources[i], r._fields = nullIf(free, [])
