MATCH (n) WHERE id(n) IN $nodes AND n._adopted IS NOT NULL
RETURN collect(id(n)) AS nodes
