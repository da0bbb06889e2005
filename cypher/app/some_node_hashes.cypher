UNWIND $nodes AS node
OPTIONAL MATCH (n) WHERE id(n) = node
RETURN collect(coalesce(n._hash, 0)) AS hashes
