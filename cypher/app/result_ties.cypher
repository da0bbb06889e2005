// Ours that a new answer replaces, their runs, and the runs that wrote the others. Null sets no limit.
MATCH (a)-[r:{{type}}]->() WHERE r._result IS NOT NULL
WITH r, ($sources IS NULL OR id(a) IN $sources) AND ($run IS NULL OR r._result = $run)
        AND ($about IS NULL OR toLower(coalesce(r[$about[0]], '')) = toLower($about[1])) AS chosen
RETURN collect(CASE WHEN chosen THEN id(r) END) AS relationships,
       collect(DISTINCT CASE WHEN chosen THEN r._result END) AS runs,
       collect(DISTINCT CASE WHEN NOT chosen THEN r._result END) AS other_runs
