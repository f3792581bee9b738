"""The rules of each kind of table."""
