"""The parts of speed.py and large.py."""
