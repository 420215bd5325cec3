"""The lifted model: a domain, a problem and a plan as they were written."""
