"""From text to the lifted model, with diagnostics."""
