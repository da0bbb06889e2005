// The suggested reviewers of each open change, and why. Stored by `reviewers --write`.
MATCH (t:Task)-[s:SUGGESTED_REVIEWER]->(p:Person)
RETURN t.id AS task, p.id AS person, coalesce(p.name, p.id) AS name, s.rank AS rank, s.score AS score,
       s.reason AS reason
ORDER BY task, rank
