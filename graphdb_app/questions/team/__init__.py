"""`team`: who should join, form or repair a team."""
