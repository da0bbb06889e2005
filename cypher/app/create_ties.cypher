UNWIND range(0, size($from) - 1) AS i
MATCH (a) WHERE id(a) = $from[i]
MATCH (b) WHERE id(b) = $to[i]
CREATE (a)-[r:{{type}} { {{properties}} }]->(b)
SET r._result = $mark
