"""A module for each family of files. Each imports its library, so it is loaded on demand."""
