"""Who knows which files: the one model behind every question about code."""
