from tests.calibration.graded import statistics_in_this_process  # noqa: F401
