// Whom one person has dealt with most, and how.
// :param person => ""
// :param top => 10
MATCH (p:Person)-[r]-(other:Person)
WHERE toString($person) IN [toString(p.id), p.name, p.email] AND other <> p AND r._result IS NULL
RETURN other.id AS id, coalesce(other.name, other.id) AS name, sum(coalesce(r.weight, 1)) AS weight,
       collect(DISTINCT type(r)) AS ties
ORDER BY weight DESC, id LIMIT $top
