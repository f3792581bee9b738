"""What runs with no request: the stream dispatcher, the workers' wrapper, and repair."""
