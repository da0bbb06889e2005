"""Files that already hold a graph. Their ids are kept as they are."""
