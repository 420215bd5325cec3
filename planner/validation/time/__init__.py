"""The check of a temporal plan, as a run of happenings."""
