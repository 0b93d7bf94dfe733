"""The same model fitted to other samples."""
