// Never committed: the open transaction is the lock.
MATCH (lock:_GraphdbLock {id: 'write'}) SET lock.held = true
