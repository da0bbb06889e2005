OPTIONAL MATCH (n:_GraphdbLock {id: 'results'}) RETURN coalesce(max(n.commits), 0) AS commits
