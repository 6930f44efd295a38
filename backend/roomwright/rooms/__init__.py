"""Rooms and furniture as plain data: the catalogue, the programmes and the JSON form."""
