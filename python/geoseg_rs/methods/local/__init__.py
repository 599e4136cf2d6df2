"""Thresholds that change from place to place."""
