// Those of the relationships that are results, a row for each mark.
MATCH (a)-[r]->(b) WHERE id(r) IN $ids AND r._result IS NOT NULL
RETURN r._result AS mark, collect(id(r)) AS relationships, collect(id(a)) AS sources, collect(id(b)) AS targets,
       [{{lists}}] AS columns
