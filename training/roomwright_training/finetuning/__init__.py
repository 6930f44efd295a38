"""Learning a firm's habits from its projects, and measuring what that changes."""
