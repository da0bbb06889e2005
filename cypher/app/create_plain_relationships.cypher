UNWIND range(0, size($hashes) - 1) AS i
MATCH (a) WHERE id(a) = $from[i]
MATCH (b) WHERE id(b) = $to[i]
CREATE (a)-[:{{type}} {_hash: $hashes[i], weight: $weight[i], times: $times[i], sources: $sources[i]}]->(b)
