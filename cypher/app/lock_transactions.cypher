// Whoever holds the write lock or waits for it; and, with no `holder`, any other statement that waits.
SHOW TRANSACTIONS YIELD transactionId, metaData, status
WHERE (metaData.graphdb_app IS NOT NULL OR status STARTS WITH 'Blocked') AND NOT status STARTS WITH 'Terminated'
RETURN transactionId AS id, metaData.graphdb_app AS holder, status STARTS WITH 'Blocked' AS blocked, status
