// Ours that an answer about some nodes or one subject replaces, and the marks of the others. Null sets no limit.
MATCH (a)-[r:{{type}}]->() WHERE r._result IS NOT NULL
WITH r, r._result = $mark OR (($sources IS NULL OR id(a) IN $sources)
        AND ($about IS NULL OR toLower(coalesce(r[$about[0]], '')) = toLower($about[1]))) AS chosen
RETURN collect(CASE WHEN chosen THEN id(r) END) AS relationships,
       collect(DISTINCT CASE WHEN NOT chosen THEN r._result END) AS other_marks
