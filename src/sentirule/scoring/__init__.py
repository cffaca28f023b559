"""What every scoring model shares: its interface, calibration and explanations."""
