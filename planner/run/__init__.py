"""What every phase of a run shares: the budget, diagnostics and results."""
