// The people who matter most to one project, and why. Stored by `stakeholders --write`.
// :param project => ""
MATCH (p:Person)-[s:STAKEHOLDER_OF]->(project:Project) WHERE toString($project) IN [toString(project.id), project.name]
RETURN s.rank AS rank, p.id AS id, coalesce(p.name, p.id) AS name, s.score AS score, s.kind AS kind,
       s.reason AS reason
ORDER BY rank, id
