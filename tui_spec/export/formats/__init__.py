"""Output formats for results and documents: JSON, CSV, Markdown, LaTeX, HTML and SVG."""
