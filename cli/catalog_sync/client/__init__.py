"""The API from Python. Start at `client.Client`."""
