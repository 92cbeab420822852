"""The active calibrations, and the estimate that they give each new judgment."""
