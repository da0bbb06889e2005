MATCH ()-[r:{{type}}]->() WHERE r._result = coalesce($mark, r._result) RETURN collect(id(r)) AS relationships
