"""The grammar, the automaton that runs it, and the syntax tree that it builds."""
