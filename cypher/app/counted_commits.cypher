MATCH (n:_GraphdbLock)
RETURN sum(CASE n.kind WHEN 'results' THEN n.commits END) AS results, sum(CASE n.kind WHEN 'loads' THEN n.commits END) AS loads
