"""TOML to typed settings, and the other files that users write."""
