"""The throwaway project behind `adiff demo`."""
