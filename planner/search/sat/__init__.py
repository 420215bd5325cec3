"""Planning as satisfiability."""
