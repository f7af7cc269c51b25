"""Files to blocks: one module a format."""
