"""What the keys do. `table` lists every command."""
