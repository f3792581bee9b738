"""URLs that are imported on a schedule."""
