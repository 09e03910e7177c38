"""From lines that people wrote to kernel steps, counter-models and advice."""
