"""A firm's rooms in one SQLite file, and searches over them."""
