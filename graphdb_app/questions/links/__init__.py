"""`links`: who should meet."""
