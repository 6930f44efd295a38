"""The Small Building Model: tokens, network and decoding."""
