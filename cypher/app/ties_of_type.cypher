MATCH ()-[r:{{type}}]->() RETURN collect(id(r)) AS relationships
