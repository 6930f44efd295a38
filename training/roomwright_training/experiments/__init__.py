"""The paper's controlled table: DDEP's ablations, and its two rivals, written from their published descriptions."""
