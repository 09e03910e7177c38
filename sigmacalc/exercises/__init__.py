"""Textbook questions about a diagram, and hints."""
