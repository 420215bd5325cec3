"""Reads domains, problems and plans into the lifted model, with diagnostics, and formats PDDL."""
