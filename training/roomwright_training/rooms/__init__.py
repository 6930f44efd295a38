"""Rooms to train on and to ship: generated outlines, the designer that furnishes them, and real ones."""
