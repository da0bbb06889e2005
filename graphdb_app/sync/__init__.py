"""The job that keeps the database current: its steps, its schedule, and erasing what has to go."""
