"""A git repository: its commits, who made and merged them, and the areas that they touch."""
