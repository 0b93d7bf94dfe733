"""What every layer needs: errors, tasks, caches, files, limits and formatting."""
