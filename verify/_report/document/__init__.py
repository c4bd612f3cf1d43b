"""Reports: one document model, written as HTML, Markdown or LaTeX."""
