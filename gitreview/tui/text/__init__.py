"""Pure text for a grid of cells: widths, Markdown, syntax colour, typing, matching."""
