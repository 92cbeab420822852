"""Human labels, the judge's agreement with them, and calibrations fitted to them."""
