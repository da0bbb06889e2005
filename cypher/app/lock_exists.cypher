MATCH (lock:_GraphdbLock {id: 'write'}) RETURN lock.id
