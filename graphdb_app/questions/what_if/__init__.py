"""`what-if`: departures and bus factors."""
