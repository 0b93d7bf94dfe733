"""The plots of the Diagnose page."""
