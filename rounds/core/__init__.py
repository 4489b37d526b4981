"""Events and what they mean: pure functions over values, with no Django, clock or I/O."""
