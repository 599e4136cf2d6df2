"""What can go before any method: hot pixels, noise, illumination and the gradient."""
