"""The workbench that `sigmacalc serve` runs."""
