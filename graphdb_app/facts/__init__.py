"""What several questions derive from a graph."""
