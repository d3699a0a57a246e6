"""MotorForge for Blender: parametric motors, scenes and labelled scans in the 3D viewport's sidebar.

Nothing is imported until it is enabled, because a rendering process loads this package without its sidebar.
"""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
