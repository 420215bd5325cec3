"""The solver that grounds a sequential problem and searches its states."""
