"""Run directories: their manifest, tables, checkpoints and lock, and the workers."""
