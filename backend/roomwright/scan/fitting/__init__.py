"""Moving what the decoder wrote onto its points, and dropping what they do not support. The floor is at zero."""
