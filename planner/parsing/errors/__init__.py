"""Explains why the grammar refused a section. It is imported only when one is refused."""
