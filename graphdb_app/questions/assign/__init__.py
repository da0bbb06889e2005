"""`assign`: who should take a task."""
