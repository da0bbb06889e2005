"""`experts`: who knows about something."""
