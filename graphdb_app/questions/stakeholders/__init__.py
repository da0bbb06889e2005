"""`stakeholders`: who matters now."""
