"""Many files through one recipe: planned, run in parallel, recorded, and resumed."""
