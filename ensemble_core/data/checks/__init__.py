"""What would make a comparison wrong. Each check makes the safe choice and says so in a notice."""
