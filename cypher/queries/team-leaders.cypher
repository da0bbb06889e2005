// The person with the highest PageRank in each team.
// :param property => "pagerank"
MATCH (p:Person)-[:MEMBER_OF]->(t:Team) WHERE p[$property] IS NOT NULL
WITH t, p ORDER BY p[$property] DESC
WITH t, count(p) AS people, head(collect(p)) AS p
RETURN coalesce(t.name, t.id) AS team, people, p.id AS id, coalesce(p.name, p.id) AS name,
       p[$property] AS pagerank
ORDER BY pagerank DESC
