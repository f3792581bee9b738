"""Committed rows, as the tables' streams bring them to each subject's projector."""
