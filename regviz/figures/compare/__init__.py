"""The plots of the Compare page."""
