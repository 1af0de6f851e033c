"""From bytes to a table, from a table to a task, and from a task to training rows."""
