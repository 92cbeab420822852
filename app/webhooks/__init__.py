"""Telling the operator's own address that something has finished."""
