"""Studies: stages over evaluated points, ending in tables."""
