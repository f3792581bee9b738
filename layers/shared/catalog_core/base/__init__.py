"""What every package uses: errors, IDs, JSON, times, URLs and field checks. None of it does I/O."""
