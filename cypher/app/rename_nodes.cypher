UNWIND range(0, size($nodes) - 1) AS i
MATCH (n) WHERE id(n) = $nodes[i]
SET n.{{key}} = $ids[i]
