"""The language server, for domains, problems and plans."""
