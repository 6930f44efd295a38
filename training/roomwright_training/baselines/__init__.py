"""The two networks that the paper compares DDEP with, written from their published descriptions."""
