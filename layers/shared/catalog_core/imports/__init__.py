"""Import jobs: a whole file is split, compared with the catalog, guarded, and only then written. Start at `rules`."""
