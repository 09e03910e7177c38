"""Results set in LaTeX, Markdown and HTML, with their diagrams."""
