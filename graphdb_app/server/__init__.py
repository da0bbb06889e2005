"""The questions for those without a terminal: an HTTP API, the report's page live, and tools for assistants.

The serving process only checks and routes. Whatever reads the graph is a method of `Service`, and runs in one of
the `Workers`.
"""
