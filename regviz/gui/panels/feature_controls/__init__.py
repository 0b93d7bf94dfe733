"""The controls of the Features section that are more than one widget."""
