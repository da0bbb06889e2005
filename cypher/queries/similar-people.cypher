// The people whose vectors are nearest to one person's, by cosine, from the vector index.
// :param person => ""
// :param top => 10
// :param property => "embedding"
MATCH (p:Person) WHERE toString($person) IN [toString(p.id), p.name, p.email] AND p[$property] IS NOT NULL
// The index is approximate, so ask it for more than is wanted.
CALL db.index.vector.queryNodes('Person_' + $property, $top + 400, p[$property]) YIELD node AS other, score
MATCH (other:Person) WHERE other <> p
RETURN other.id AS id, coalesce(other.name, other.id) AS name, 2 * score - 1 AS cosine
ORDER BY cosine DESC, id LIMIT $top
