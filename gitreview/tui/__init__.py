"""The viewer: state, update, view."""
