"""How the window shares its process with worker threads, and how it ends."""
