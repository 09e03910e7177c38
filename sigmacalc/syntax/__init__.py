"""Text to problems and expressions, and back."""
