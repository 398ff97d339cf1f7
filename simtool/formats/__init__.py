"""Everything that simtool reads from or writes to a file."""
