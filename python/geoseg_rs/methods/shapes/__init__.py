"""Methods that go by shape: lines and spots."""
