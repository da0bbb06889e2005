MATCH (n:_GraphdbLock {id: 'filler'})
DELETE n
