"""Pictures of results, for the docs and for judging by eye."""
