"""`python -m motorforge`, for interpreters that have the package but not its commands, such as Blender's."""

from motorforge.cli import main

main()
