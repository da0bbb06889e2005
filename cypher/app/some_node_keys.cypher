MATCH (n:{{label}}) WHERE n.{{key}} IN $keys AND NOT n:_GraphdbApp
RETURN collect(id(n)) AS nodes, collect(toString(n.{{key}})) AS keys, count(null) AS keyless
