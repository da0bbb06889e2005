// The chain of open tasks that decides when a project can finish. Stored by `plan --write`.
// :param project => ""
MATCH (task:Task)-[c:CRITICAL_FOR]->(project:Project) WHERE toString($project) IN [toString(project.id), project.name]
OPTIONAL MATCH (p:Person)-[:ASSIGNED_TO]->(task)
// `hours` is the working time from now until the task can be finished.
RETURN c.step AS step, task.id AS id, coalesce(task.name, task.title, task.id) AS name, c.hours AS hours,
       collect(coalesce(p.name, p.id)) AS assignees
ORDER BY step
