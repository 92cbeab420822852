"""The statistics of agreement and calibration. No HTTP, no SQL.

`answers`, `report` and `model` need only Pydantic. Applying a calibration adds NumPy; measuring and fitting add
SciPy and scikit-learn, which a server leaves to a process of their own (`apart`).
"""
