MATCH (a)-[r:{{type}}]->() WHERE id(a) IN $sources RETURN collect(id(r)) AS relationships
