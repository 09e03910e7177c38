"""Derived rules, built from kernel steps. A mistake here is refused, never believed."""
