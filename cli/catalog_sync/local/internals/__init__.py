"""The only code that reaches into ministack, which is why its version is pinned.

tests/local/test_internals.py fails when a name that is used here moves.
"""
