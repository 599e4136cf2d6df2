"""What a method is, what settings it takes, and where methods are found."""
