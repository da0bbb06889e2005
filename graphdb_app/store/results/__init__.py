"""For each kind of result: what the database holds, and the fewest writes that make it hold a new answer."""
