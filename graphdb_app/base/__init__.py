"""Helpers that know nothing of graphs or questions: arrays, times, files, progress and parallel work."""
