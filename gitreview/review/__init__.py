"""Pure logic about reviews: events, what they fold into, and anchors."""
