"""Finds mutex groups, and encodes the operators with them as a finite-domain task."""
