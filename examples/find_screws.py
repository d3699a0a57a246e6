"""What a robot's process does: load the detector once, then ask it about each camera frame."""

import numpy as np

from motorforge.config import Config
from motorforge.poses import transform_points
from motorforge.simulation import simulate
from motorseg.detector import Detector

# A simulated frame stands in for the camera: H x W x 3 in the camera's frame, NaN where there is no measurement.
scan = simulate(Config(motor={"stage": "closed"}, crop={"enabled": False}, point_details=True), seed=12, index=0)
camera = scan.sensors[0]
frame = np.full((camera.height, camera.width, 3), np.nan, np.float32)
frame.reshape(-1, 3)[scan.pixel] = transform_points(np.linalg.inv(camera.world_from_sensor), scan.points)

detector = Detector("motor", unit="m", hand_eye=camera.world_from_sensor)
for screw in detector(frame).screws:
    error = min(np.linalg.norm(screw.position - true.position) for true in scan.screws)
    print(f"{screw.kind} screw at {screw.position.round(4)} m, {1000 * error:.2f} mm from the true one")
