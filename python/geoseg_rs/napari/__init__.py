"""The napari plugin: one widget, built from the registry."""
