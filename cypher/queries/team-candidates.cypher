// The people suggested for each team that was stored, and why. Stored by `team --write`.
MATCH (p:Person)-[s:SUGGESTED_FOR]->()
// A person has one such relationship to each skill or member that the question named.
RETURN DISTINCT s.question AS question, s.rank AS rank, p.id AS id, coalesce(p.name, p.id) AS name,
       s.score AS score, s.reason AS reason
ORDER BY question, rank
