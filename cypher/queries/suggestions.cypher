// Whom one person should meet, and why.
// :param person => ""
MATCH (p:Person)-[s:SUGGESTED]->(other:Person) WHERE toString($person) IN [toString(p.id), p.name, p.email]
RETURN s.rank AS rank, other.id AS id, coalesce(other.name, other.id) AS name, s.score AS score,
       s.reason AS reason
ORDER BY rank
