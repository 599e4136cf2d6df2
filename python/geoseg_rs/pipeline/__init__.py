"""The public calls, which run select, summarise, decide and apply in turn."""
