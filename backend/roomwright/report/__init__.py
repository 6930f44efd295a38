"""Plans, the HTML report and the furniture schedule."""
