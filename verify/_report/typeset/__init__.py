"""Trees as LaTeX that pdflatex, MathJax and math-core all read."""
