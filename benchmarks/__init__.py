"""Measurements of sutra beside its peers."""
