"""The sidebar's buttons. Scripts call them as `bpy.ops.motorforge.*`."""
