// The largest communities, each with its most central people.
// Run `graphdb-app communities --write` first; without a stored PageRank, members are listed by id.
// :param top => 20
// :param property => "community"
// :param rank_property => "pagerank"
MATCH (p:Person) WHERE p[$property] IS NOT NULL
// Overlapping communities are stored as a list.
UNWIND [] + p[$property] AS community
// collect() keeps this order, so the first names are the most central.
WITH community, p ORDER BY coalesce(p[$rank_property], 0) DESC, p.id
WITH community, count(p) AS people, collect(coalesce(p.name, p.id))[..5] AS members
RETURN community, people, members
ORDER BY people DESC, community LIMIT $top
