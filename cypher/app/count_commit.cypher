MERGE (n:_GraphdbLock {id: $id}) SET n.kind = $kind, n.commits = coalesce(n.commits, 0) + 1
