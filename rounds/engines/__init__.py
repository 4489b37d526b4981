"""The games' maths, in exact integers. `interface` is all that the audit knows of them."""
