// The areas of the code, the riskiest first, with each one's owner and backup. Stored by `ownership --write`.
// :param top => 20
MATCH (file:File) WHERE file.area IS NOT NULL
// Every file of an area has the same values, so one of them speaks for it.
WITH file.area_rank AS rank, count(file) AS files, head(collect(file)) AS file
OPTIONAL MATCH (owner:Person)-[owns:LOOKS_AFTER {role: 'owner'}]->(file)
OPTIONAL MATCH (backup:Person)-[:LOOKS_AFTER {role: 'backup'}]->(file)
RETURN file.project AS project, file.area AS path, files, owner.id AS owner, owns.share AS share,
       backup.id AS backup, file.area_state AS state, file.area_last_change AS last_change,
       file.area_reason AS reason
ORDER BY rank LIMIT $top
