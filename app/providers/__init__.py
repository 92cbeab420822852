"""Clients for the models that run elsewhere."""
