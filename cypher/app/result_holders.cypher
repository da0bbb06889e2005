// The nodes of the label whose property of this name is our result, with its values, and those where it is not.
// With `vectors`, one number stands for each: the same sum as in store/results/vectors.py.
MATCH (n:{{label}})
WITH id(n) AS node, n.{{name}} AS value, $name IN coalesce(n._results, []) AS ours
RETURN collect(CASE WHEN ours THEN node END) AS ours,
       collect(CASE WHEN ours THEN coalesce(CASE
         WHEN NOT {{vectors}} THEN value
         WHEN value IS :: LIST<FLOAT> THEN reduce(sum = 1.0, each IN value | sum * -1.001 + each)
       END, NaN) END) AS values,
       collect(CASE WHEN NOT ours AND value IS NOT NULL THEN node END) AS theirs
