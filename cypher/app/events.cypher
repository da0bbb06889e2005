// A row per type, of parallel lists with an entry per event. A relationship that we loaded holds lists of
// events; any other is one event. Our results are no part of the graph.
MATCH (a)-[r:{{types}}]->(b) WHERE id(a) IN $nodes
WITH r, id(a) AS source, id(b) AS target, r._hash IS NOT NULL AS ours
WHERE ours OR r._result IS NULL
WITH r, source, target, ours,
     CASE WHEN ours THEN r.times ELSE [time IN [r.{{time}}] | CASE
       WHEN time IS :: DATE NOT NULL | LOCAL DATETIME NOT NULL | ZONED DATETIME NOT NULL
       THEN datetime(toString(time)).epochMillis / 1000.0
       ELSE time
     END] END AS times,
     CASE WHEN ours THEN r.weights END AS weights,
     coalesce(CASE WHEN ours THEN r.weight ELSE r.{{weight}} END, 1.0) AS weight
WITH r, source, target, ours, times, weights, weight, size(coalesce(times, r.sources, [])) AS events
UNWIND range(0, events - 1) AS i
RETURN {{by_type}} collect(source) AS sources, collect(target) AS targets,
       collect(coalesce(weights[i], toFloatOrNull(weight) / events, NaN)) AS weights,
       collect(coalesce(times[i], NaN)) AS times,
       collect(CASE WHEN $columns <> [] THEN [name IN $columns | CASE WHEN ours THEN r[name][i] ELSE r[name] END] END)
         AS columns
