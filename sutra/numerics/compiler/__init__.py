"""Kernels to machine code. Nothing else imports numba, and this runs in a process of its own."""
