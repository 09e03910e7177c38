"""Textbook questions about a diagram, hints, and random exercises."""
