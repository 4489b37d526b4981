"""The guardrails' statistics. docs/guardrails.md derives them.

An observation is what was reported of one bet or round. A prospect is what its profile said
could happen. Together they give a reading, whose likelihood ratios a monitor accumulates.
"""
