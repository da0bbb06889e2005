UNWIND range(0, size($ids) - 1) AS i
MATCH ()-[r]->() WHERE id(r) = $ids[i]
SET r = { {{properties}} _result: $mark }
