MATCH (run:_GraphdbApp) WHERE (run.current OR NOT $only_current) AND (run.state = 'running' OR NOT $only_running)
RETURN run {
  .id, .analysis, .settings, .input_hash, .loaded, .graph, .state, .current, .properties, .types, .labels, .written,
  .timings, .details, .error, .started, .changed, .mark, .checksums, .checked_at
} AS run ORDER BY run.started DESC
