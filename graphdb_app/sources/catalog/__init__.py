"""The sources that a workspace knows, and their saved tables."""
