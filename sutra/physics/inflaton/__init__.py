"""Slow-roll inflation, after Abel, Constantin, Harvey and Lukas, arXiv:2208.13804."""
