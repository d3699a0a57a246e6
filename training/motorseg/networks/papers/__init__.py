"""The networks of the motor paper and of the workcell paper, with their ways of sampling. See docs/papers.md.

Layers work on (clouds, points, width), so that each is one matrix product.
"""
