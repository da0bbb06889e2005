"""What changed in a week or a quarter, and what to do about it, as Markdown."""
