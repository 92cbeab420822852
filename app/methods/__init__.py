"""The scoring methods, one to a file."""
