"""The list of scoring policies."""
