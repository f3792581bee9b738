"""The shop of `catalog-sync demo --keep`. Start at `story.fill`."""
