// The likeliest role of each person who has none. Stored by `classify --target role --write`.
// :param least => 0.0
// :param property => "predicted_role"
MATCH (p:Person) WHERE p.role IS NULL AND p[$property + '_probability'] >= $least
RETURN p.id AS id, coalesce(p.name, p.id) AS name, p[$property] AS role,
       p[$property + '_probability'] AS probability
ORDER BY probability DESC, id
