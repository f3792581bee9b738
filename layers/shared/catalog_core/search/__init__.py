"""Finds items by words and filters, in an SQLite file for each catalog that follows the change log."""
