"""`reviewers`: who should review a change."""
