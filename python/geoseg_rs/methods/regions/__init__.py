"""Methods that partition an image into regions."""
