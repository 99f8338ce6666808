"""A small shop, broken on purpose."""
