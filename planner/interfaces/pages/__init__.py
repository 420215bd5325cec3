"""Builds the HTML page of a plan, and the scores, CSV and HTML report of a benchmark."""
