UNWIND range(0, size($hashes) - 1) AS i
MATCH (a) WHERE id(a) = $from[i]
MATCH (b) WHERE id(b) = $to[i]
CREATE (a)-[r:{{type}} {
  _hash: $hashes[i], weight: $weight[i], times: $times[i], weights: $weights[i], sources: $sources[i]
}]->(b)
WITH r, i WHERE $names IS NOT NULL
SET r += { {{properties}} }
SET r._fields = nullIf([name IN $names WHERE r[name] IS NOT NULL], [])
