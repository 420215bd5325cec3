"""Ground numeric expressions, and the fluents in them."""
