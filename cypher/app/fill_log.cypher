// The lock's label keeps the node out of every analysis, should a kill leave it behind.
MERGE (n:_GraphdbLock {id: 'filler'})
SET n.bytes = $filler
