"""Time the add-on through its properties and operators, from the zip in dist/, installed into an empty profile.

make addon .venv-bpy-4.5/.ready && .venv-bpy-4.5/bin/python benchmarks/sidebar.py
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MODULE = "bl_ext.user_default.motorforge_addon"
REPEATS = 20


def timed(title, change, target="", repeats=REPEATS):
    """Until Blender has evaluated the scene and has the normals that a redraw needs."""
    walls, cpus = [], []
    for step in range(repeats + 1):
        wall, cpu = time.perf_counter(), time.process_time()
        change(step)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for obj in depsgraph.objects:
            if obj.type == "MESH" and len(obj.data.polygons):
                obj.data.corner_normals[0]
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(
        f"| {title} | {statistics.median(walls[1:]):.0f} | {statistics.median(cpus[1:]):.0f} | {target} |", flush=True
    )


def drag(owner, name):
    """Every step is a value that was never built before."""
    start = getattr(owner, name)
    return lambda step: setattr(owner, name, start + 0.013 * (step + 1))


def datablocks():
    kinds = (field.identifier for field in bpy.data.bl_rna.properties if field.type == "COLLECTION")
    return sum(len(getattr(bpy.data, kind)) for kind in kinds)


def measure():
    operators = bpy.ops.motorforge
    bpy.ops.wm.read_homefile(use_empty=True)
    operators.add_motor()
    motor, before = bpy.context.object.motorforge.motor, datablocks()
    print(
        f"Blender {bpy.app.version_string}, median of {REPEATS}\n\n| | wall ms | CPU ms | target |\n|---|---|---|---|"
    )
    timed("slider: pot length", drag(motor.pole_pot, "length"), 90)
    timed("slider: rib height", drag(motor.cover.ribs, "height"), 90)
    timed("slider: lower gear height, which moves most parts", drag(motor.gear_container, "lower_height"), 90)
    grown = datablocks() - before
    operators.add_clamp()
    timed("the same slider, with the clamp following", drag(motor.gear_container, "lower_height"), 90)
    sys.modules[MODULE].objects.editing.finish_drafts()
    timed("preview scan of the clamp scene, 1920 x 1200, all defects", lambda _: operators.scan(), 100)
    print(f"\n{len(sys.modules[MODULE].overlay.shown.points):,} points; datablocks grew by {grown}")


def other_operators(folder):
    """All that do work. The rest only set a property."""
    operators, motor, scan = bpy.ops.motorforge, f"{folder}/motor.toml", f"{folder}/scans"

    def each(title, call):
        timed(title, call, repeats=5)

    def anew(operator):
        return lambda _: (bpy.data.batch_remove(list(bpy.data.objects)), operator())

    def batch(count):
        settings = bpy.context.scene.motorforge
        settings.output, settings.count = scan, count
        operators.generate()

    print("\n| median of 5 | wall ms | CPU ms | |\n|---|---|---|---|")
    each("Add Motor", anew(operators.add_motor))
    each("Randomise a motor", lambda _: operators.randomise(role="MOTOR"))
    each("Preset", lambda step: operators.motor_preset(family=("A0", "A1", "A2", "B0", "B1", "A1")[step]))
    each("Save Motor", lambda _: operators.save_motor(filepath=motor))
    each("Load Motor", lambda _: operators.load_motor(filepath=motor))
    each("Export Motor", lambda step: operators.export_motor(filepath=f"{folder}/parts_{step}"))
    each("Add Clamp Scene", anew(operators.add_clamp))
    each("Randomise a clamp", lambda _: operators.randomise(role="CLAMP"))
    each("Save Config", lambda step: operators.save_config(filepath=f"{folder}/scene_{step}.toml"))
    each("Generate 10 more scans", lambda step: batch(10 * step + 10))
    each("Show Scans", lambda _: operators.open_output())
    each("Next Scan", lambda _: operators.step_dataset())
    each("Keep as Mesh", lambda _: operators.keep_cloud())
    each("Add Workcell", anew(operators.add_workcell))
    each("Randomise a workcell", lambda _: operators.randomise(role="WORKCELL"))
    each("Scan a workcell", lambda _: operators.scan())
    bpy.data.batch_remove(list(bpy.data.objects))
    operators.add_clamp()
    for place in range(9):
        bpy.context.scene.cursor.location = (0.1 * place - 0.4, 0.1, 0.1)
        operators.add_motor()
    timed("slider among ten motors", drag(bpy.context.object.motorforge.motor.pole_pot, "length"), repeats=5)
    sys.modules[MODULE].objects.editing.finish_drafts()
    each("Scan ten motors", lambda _: operators.scan())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        os.environ["BLENDER_USER_RESOURCES"] = profile
        import bpy

        extension = max((ROOT / "dist").glob("motorforge-*-linux-x64.zip"), key=os.path.getmtime)
        bpy.ops.extensions.package_install_files(filepath=str(extension), repo="user_default", enable_on_install=True)
        try:
            measure()
            other_operators(profile)
        finally:
            bpy.ops.preferences.addon_disable(module=MODULE)
