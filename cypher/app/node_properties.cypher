// A row per property. Dates travel as numbers, which the driver unpacks far faster.
MATCH (n) WHERE id(n) IN $nodes
WITH n, coalesce(n._results, []) AS results
UNWIND [key IN keys(n) WHERE key IN $wanted AND (key IN $results OR NOT key IN results)] AS key
WITH key, collect(id(n)) AS nodes, collect(n[key]) AS values
WITH key, nodes, values, values IS :: LIST<ZONED DATETIME> AS zoned,
     values IS :: LIST<DATE | LOCAL DATETIME | ZONED DATETIME> AS dated
RETURN key, nodes, dated, CASE
  WHEN zoned THEN [value IN values | value.epochMillis]
  WHEN dated THEN [value IN values | datetime(toString(value)).epochMillis]
  ELSE values
END AS values
