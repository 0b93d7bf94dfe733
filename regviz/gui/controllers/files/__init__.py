"""Opening, reloading, saving and exporting."""
