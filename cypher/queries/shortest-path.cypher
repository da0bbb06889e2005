// The shortest chain of people through whom one person can reach another.
// :param from => ""
// :param to => ""
MATCH (a:Person) WHERE toString($from) IN [toString(a.id), a.name, a.email]
MATCH (b:Person) WHERE toString($to) IN [toString(b.id), b.name, b.email]
MATCH path = SHORTEST 1 (a) ((:Person)-[r WHERE r._result IS NULL AND coalesce(r.weight, 1) > 0]-(:Person))+ (b)
UNWIND range(0, length(path)) AS step
WITH step, nodes(path)[step] AS p
MATCH (p:Person)
RETURN step, p.id AS id, coalesce(p.name, p.id) AS name
ORDER BY step
