UNWIND range(0, size($sources) - 1) AS i
MATCH (a) WHERE id(a) = $sources[i]
MATCH (b) WHERE id(b) = $targets[i]
CALL (a, b) { MATCH (a)-[r:{{type}}]->(b) RETURN id(r) AS relationship, r._hash AS hash }
WITH relationship, hash WHERE hash IS NOT NULL
RETURN collect(relationship) AS relationships, collect(hash) AS hashes
