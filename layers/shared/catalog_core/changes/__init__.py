"""The change log, and what is read from it: the history of an item, and the feed."""
