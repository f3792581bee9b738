"""`catalog-sync demo`: the main job, on a throw-away stack. Start at `tour.run`."""
