"""Summarise: small values that describe pixels and merge exactly."""
