"""Recognising plain tables, and mapping their columns."""
