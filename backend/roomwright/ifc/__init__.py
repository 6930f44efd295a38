"""IFC in and out: rooms from a model, furniture into it."""
