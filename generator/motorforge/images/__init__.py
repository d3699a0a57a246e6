"""Label images that line up with the scans, in BlenderProc's layout and as COCO. Blender adds the colour picture."""
