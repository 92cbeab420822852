"""The statistics of agreement and calibration. No HTTP and no SQL."""
