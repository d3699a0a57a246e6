"""What the add-on puts into a scene: motors, clamps, workcells, sensors and crop boxes."""
