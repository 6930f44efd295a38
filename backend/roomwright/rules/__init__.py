"""What a layout may not do, and what makes one better than another."""
