"""Turns the files that shops have into upsert payloads. Start at `reader.read_file`."""
