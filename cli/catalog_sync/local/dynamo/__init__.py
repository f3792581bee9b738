"""Answers the DynamoDB requests that the application usually makes, at a fraction of ministack's cost.

A request of any other form, and most that must be refused, go on to ministack, which works on the same rows.
"""
