"""Teaching the layout network: rooms as tokens, the losses, and a whole run."""
