"""What a profile's maths comes to: sheets, simulation and tests of the generator.

These are statistics, so they use floats. Nothing here prices a bet.
"""
