"""k-means, fuzzy c-means and their variants."""
