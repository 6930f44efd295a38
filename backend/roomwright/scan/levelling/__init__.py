"""The steps that find a cloud's up direction, unit, wall direction and storeys."""
