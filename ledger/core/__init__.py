"""The formats and the tree: pure functions over bytes, with no Django, clock or I/O."""
