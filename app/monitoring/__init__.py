"""The route that Prometheus reads."""
