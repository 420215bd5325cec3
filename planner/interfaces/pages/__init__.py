"""Views of benchmark results: scores, CSV and the HTML report."""
