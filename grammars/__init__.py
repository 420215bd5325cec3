"""The Lark grammars, installed as `planner.grammars`."""
