"""Select: from what the user gave to grey planes and their valid pixels."""
