"""The plots of the Explore page."""
