"""Watch a workcell frame after frame. This is not a certified safety device.

`motorseg.live.watcher.Watcher` is the entry; `motorseg.live.sources.open_frames` reads folders and ROS bags for it.
"""
