"""What an item is: its fields, its canonical form and hash, and its stored row."""
