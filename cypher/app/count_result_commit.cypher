MERGE (n:_GraphdbLock {id: 'results'}) SET n.commits = coalesce(n.commits, 0) + 1
