"""The fitted equation as text, LaTeX or a spreadsheet formula."""
