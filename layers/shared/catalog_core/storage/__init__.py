"""Ways to keep records in a table: revisions, pages, quotas and idempotency keys."""
