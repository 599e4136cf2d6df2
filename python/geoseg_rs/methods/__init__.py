"""The built-in methods. They are registered by entry points, as a plugin's are."""
