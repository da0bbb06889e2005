"""`classify`: a missing property."""
