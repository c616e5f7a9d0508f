"""One function for each thing that a user can do. The fronts call nothing below this."""
