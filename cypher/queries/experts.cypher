// The experts in each topic that was stored, and why. Stored by `experts TEXT --write`.
MATCH (p:Person)-[e:EXPERT_IN]->()
// A person has one such relationship to each skill that the text matched.
RETURN DISTINCT e.topic AS topic, p.id AS id, coalesce(p.name, p.id) AS name, e.score AS score,
       e.reason AS reason
ORDER BY topic, score DESC, id
