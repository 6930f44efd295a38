"""Measures of the layout network: its layouts, its speed and its search for similar rooms."""
