"""The default network for workcells.

A room has an up. The floor is found first, and the scan is cut into voxels at real scale. A sparse U-Net reads the
voxels that hold points, and a head labels each point from its voxel, its place in it and its height.
"""
