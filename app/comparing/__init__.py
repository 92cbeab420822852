"""The core for two or more answers."""
