"""Exporting and erasing what is held on a candidate."""
