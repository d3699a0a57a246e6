"""Watch a simulated person reach for a robot, with frames arriving as a LiDAR's driver would deliver them."""

from motorforge.config import parse_config
from motorforge.simulation import simulate
from motorseg.live.frames import Newest, paced
from motorseg.live.watcher import Watcher

CONFIG = {
    "scene": "workcell",
    "sequence": {"frames": 8, "rate": 10},
    "workcell": {"people": {"count": 1, "encounter": "contact"}, "robots": {"count": 1}},
    "lidar": {"count": 3},
}


def main() -> None:
    watcher, config = Watcher(unit="m"), parse_config(CONFIG)
    scans = [simulate(config, seed=7, index=index) for index in range(config.sequence.frames)]
    watcher(scans[0].points)  # The first frame also loads compiled code, which takes seconds.
    # With a real sensor, make a Newest() and call its put(points) from the driver's callback.
    for scan, skipped in Newest.of(paced(scans, config.sequence.rate)):
        seen = watcher(scan.points)
        distance = float("nan") if seen.distance is None else seen.distance
        time, truth = scan.attributes["time"], scan.attributes["human_robot_distance"]
        print(f"{time:.1f} s: seen {distance:.2f} m, true {truth:.2f} m, {skipped} frames skipped")


if __name__ == "__main__":
    main()
