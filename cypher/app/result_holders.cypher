// The nodes of the label whose property of this name is our result, and those where it is not.
MATCH (n:{{label}})
WITH n, $name IN coalesce(n._results, []) AS ours
RETURN collect(CASE WHEN ours THEN id(n) END) AS ours,
       collect(CASE WHEN NOT ours AND n.{{name}} IS NOT NULL THEN id(n) END) AS theirs
