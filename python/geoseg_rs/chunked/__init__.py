"""Dask and Zarr arrays: the same summarise and apply, a block at a time."""
