"""The default network for workcells.

A room has an up. The floor is found first; the scan is then a floor plan whose channels are slices of height, at real
scale. A U-Net reads that plan, and a head labels each point from its column, its height and the voxels around it.
"""
