"""The default network for camera scans.

A camera sees a surface from one side, so a scan is nearly a height image. A coarse scout finds that side and the
product; a U-Net reads the product's relief at real scale; a head labels each point and lets it vote for a screw; and a
close look at each screw sharpens its position.
"""
