// The people with the highest PageRank.
// :param top => 10
// :param property => "pagerank"
MATCH (p:Person) WHERE p[$property] IS NOT NULL
RETURN p.id AS id, coalesce(p.name, p.id) AS name, p[$property] AS pagerank
ORDER BY pagerank DESC, id LIMIT $top
