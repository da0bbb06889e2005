// Ours from the given nodes (from any, if null), and the runs that wrote the others.
MATCH (a)-[r:{{type}}]->() WHERE r._result IS NOT NULL
WITH r, $sources IS NULL OR id(a) IN $sources AS chosen
RETURN collect(CASE WHEN chosen THEN id(r) END) AS relationships,
       collect(DISTINCT CASE WHEN NOT chosen THEN r._result END) AS other_runs
