"""A module for each part of the console. Each has a `router`, which `endpoint.py` lists."""
