import bpy
import numpy as np
import pytest
from mathutils import Vector

operators = bpy.ops.motorforge


def names_in(cloud):
    return {name for _, name, _ in cloud.legend}


def assert_agrees_with_blender(cloud, sensor, metres=1.0):
    """Blender's own ray towards each point must stop there, on an object of that class."""
    depsgraph, eye = bpy.context.evaluated_depsgraph_get(), sensor.matrix_world.translation
    rows, agreed = np.random.default_rng(0).choice(len(cloud.points), 400), 0
    for point, label in zip(cloud.points[rows] / metres, cloud.labels[rows], strict=True):
        hit, place, _, _, obj, _ = bpy.context.scene.ray_cast(depsgraph, eye, (Vector(point) - eye).normalized())
        agreed += hit and (place - Vector(point)).length * metres < 2e-5 and obj.get("category_id", 0) == label
    assert agreed >= 398  # Rays along an edge can fall either way.


def test_clamp_scan_agrees_with_ray_cast_and_keeps_to_the_crop_box(sensor, scan):
    operators.add_clamp()
    clamp, crop = bpy.data.objects["Clamp"], bpy.data.objects["Crop Box"]
    clamp.motorforge.clamp.placement.yaw, clamp.motorforge.clamp.tiles.count = 12, 3
    crop.motorforge.crop_size = (120, 300, 200)
    cloud = scan()
    assert {"background", "cover", "pole_pot", "screw"} <= names_in(cloud)
    assert 0.058 < np.abs(cloud.points[:, 0]).max() <= 0.06
    assert bpy.data.objects["Motor"].rotation_euler.z == pytest.approx(np.radians(12))
    assert sum("tile" in child.name for child in clamp.children) == 3
    assert_agrees_with_blender(cloud, sensor)
    clamp.motorforge.clamp.jaws.empty = True
    assert names_in(scan()) == {"background"}


def test_jaws_follow_the_motor():
    operators.add_clamp()
    jaw = bpy.data.objects["Clamp right_jaw"]
    bpy.data.objects["Clamp"].motorforge.clamp.jaws.style = "plain"
    bpy.data.objects["Motor"].motorforge.motor.pole_pot.across_flats = 36
    assert min(vertex.co.x for vertex in jaw.data.vertices) == pytest.approx(0.018, abs=1e-4)


def test_modifiers_instances_links_and_mirrors(scene, sensor, scan, cube):
    row = cube((-0.2, 0.1, 0), class_name="cover")
    row.modifiers.new("array", "ARRAY").relative_offset_displace = 1.5, 0, 0
    row.modifiers.new("bevel", "BEVEL").width = 0.01
    twin = row.copy()
    scene.collection.objects.link(twin)
    twin.location, twin.scale, twin.motorforge.class_name = (0.2, 0.1, 0), (-1, 1, 1.5), "bracket"
    member, library = cube(class_name="magnet"), bpy.data.collections.new("library")
    scene.collection.objects.unlink(member)
    library.objects.link(member)
    bpy.ops.object.collection_instance_add(collection="library", location=(0, -0.1, 0), rotation=(0.3, 0, 0.5))
    cloud = scan()
    assert names_in(cloud) == {"cover", "bracket", "magnet"}
    assert twin["category_id"] == 10
    assert cloud.points[cloud.labels == 1, 0].max() > -0.11
    assert_agrees_with_blender(cloud, sensor)


def test_text_is_scanned_once(sensor, scan, addon):
    bpy.ops.object.text_add(radius=0.1)
    bpy.context.object.motorforge.class_name = "label"
    assert names_in(scan()) == {"label"}
    assert len(addon.evaluated.take_snapshot(bpy.context).placed) == 1


def test_render_visibility_counts_and_the_scene_stays_as_it_was(scene, sensor, scan, cube):
    names = "no_render", "eye", "monitor", "in_no_render", "in_hidden", "excluded"
    cubes = {name: cube((0.07 * n - 0.2, 0, 0), class_name=name) for n, name in enumerate(names)}
    layers = bpy.context.view_layer.layer_collection.children
    for name in names[3:]:
        scene.collection.children.link(bpy.data.collections.new(name))
        scene.collection.objects.unlink(cubes[name])
        bpy.data.collections[name].objects.link(cubes[name])
    cubes["no_render"].hide_render = cubes["monitor"].hide_viewport = layers["excluded"].exclude = True
    bpy.data.collections["in_no_render"].hide_render = bpy.data.collections["in_hidden"].hide_viewport = True
    cubes["eye"].hide_set(True)
    tall = cubes["eye"].modifiers.new("tall", "ARRAY")
    tall.relative_offset_displace, tall.show_viewport = (0, 0, 1), False

    def state():
        flags = [(obj.name, obj.hide_viewport, obj.visible_get(), obj.select_get()) for obj in bpy.data.objects]
        return flags, tall.show_viewport, len(bpy.data.meshes), [one.hide_viewport for one in bpy.data.collections]

    before, cloud = state(), scan()
    assert names_in(cloud) == {"eye", "monitor", "in_hidden"}
    assert cloud.points[:, 2].max() == pytest.approx(0.075, abs=1e-5)
    assert state() == before


def test_scene_in_millimetres(scene, scan, cube):
    scene.unit_settings.scale_length, scene.motorforge.clean = 0.001, True
    operators.add_clamp()
    sensor = bpy.data.objects["3D Camera"]
    sensor.motorforge.sensor.resolution = 0.15
    cube((60, 100, 30), size=20, class_name="gauge")
    cloud = scan()
    assert bpy.data.objects["Motor pole_pot"].dimensions.y == pytest.approx(73, abs=0.1)
    assert cloud.points[cloud.labels == 10, 2].max() == pytest.approx(0.04, abs=1e-5)
    assert_agrees_with_blender(cloud, sensor, metres=0.001)


def test_empty_scans_say_why(scene, sensor, cube):
    def refuses(reason):
        with pytest.raises(RuntimeError, match=reason):
            operators.scan()

    refuses("no mesh")
    block = cube((3, 0, 0))
    refuses("Nothing is in the sensor's view")
    block.location = 0, 0, -4
    refuses("works from 0.5 to 2 m")
    block.location, scene.cursor.location = (0, 0, 0), (1, 0, 0)
    operators.add_crop()
    refuses("inside the crop box")
    sensor.hide_render = True
    refuses("no sensor")


def test_live_mode_rescans_after_a_move_but_not_after_its_own_scan(sensor, scan, cube, addon):
    block, timers = cube(), bpy.app.timers
    cube((0.1, 0, 0)).hide_viewport = True
    scan()
    bpy.context.window_manager.motorforge.live = True
    timers.unregister(addon.preview.rescan)
    block.location.z = 0.1
    bpy.context.view_layer.update()
    assert timers.is_registered(addon.preview.rescan)
    timers.unregister(addon.preview.rescan)
    addon.preview.rescan()  # Timers only fire in a window.
    bpy.context.view_layer.update()
    assert addon.overlay.shown.points[:, 2].max() == pytest.approx(0.125, abs=1e-5)
    assert not timers.is_registered(addon.preview.rescan)


def test_workcell_and_its_lidars(scene, scan):
    operators.add_workcell()
    cell, scene.motorforge.clean = bpy.context.object.motorforge, True
    cell.workcell.people.count, cell.workcell.room.floor_band, cell.lidar.count = 2, 0, 1
    cloud = scan()
    assert {"floor", "wall", "robot", "human"} <= names_in(cloud)
    assert [obj.name for obj in scene.objects if obj.type == "CAMERA"] == ["LiDAR 1"]
    assert_agrees_with_blender(cloud, scene.objects["LiDAR 1"])


def test_opens_a_scan_file_in_millimetres(tmp_path, addon):
    x, y = np.mgrid[:200, :200].reshape(2, -1)
    np.save(tmp_path / "plate.npy", np.c_[x, y, np.full(x.shape, 800), x > 149].astype(np.float32))
    operators.open_scan(filepath=str(tmp_path / "plate.npy"))
    assert addon.overlay.shown.points.max(axis=0) == pytest.approx([0.199, 0.199, 0.8])
    operators.keep_cloud()
    assert sum(item.value for item in bpy.data.objects["Scan"].data.attributes["label"].data) == 10_000
    (tmp_path / "cut.npy").write_bytes((tmp_path / "plate.npy").read_bytes()[:500])
    with pytest.raises(RuntimeError, match=r"cut\.npy"):
        operators.open_scan(filepath=str(tmp_path / "cut.npy"))
