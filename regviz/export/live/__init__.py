"""Web pages with working sliders. Every frame is computed here, and the page only shows it."""
