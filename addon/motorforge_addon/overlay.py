"""Draws a cloud over the 3D viewport. It is no datablock, so it costs no undo memory and leaves the file as it is."""

import functools
from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector

from motorforge.display import Display

from .objects.roles import metres_per_unit

_DIMMING = 0.7
"""The cloud shows through the scene, which is dimmed so that the two can be told apart."""
_POINTS_VERTEX = """
void main() {
  gl_Position = clip_from_cloud * vec4(position, 1.0);
  gl_PointSize = size;
  tint = vec4(color.rgb, -dot(depth_from_cloud, vec4(position, 1.0)));
}"""
_POINTS_FRAGMENT = "void main() { result = tint; }"
_RELIEF_VERTEX = "void main() { gl_Position = vec4(position, 0.0, 1.0); }"
# Eye-dome lighting: a point darkens as far as its neighbours stand in front of it, which needs no normals.
_RELIEF_FRAGMENT = """
void main() {
  ivec2 here = ivec2(gl_FragCoord.xy), last = textureSize(cloud, 0) - 1;
  vec4 point = texelFetch(cloud, here, 0);
  float behind = 0.0;
  for (int side = 0; side < 4; side++) {
    ivec2 offset = reach * (side < 2 ? ivec2(2 * side - 1, 0) : ivec2(0, 2 * side - 5));
    vec4 other = texelFetch(cloud, clamp(here + offset, ivec2(0), last), 0);
    behind += other.r < 0.0 ? 0.0 : clamp((point.a - other.a) / footprint, 0.0, 6.0);
  }
  vec3 lit = pow(abs(point.rgb), vec3(2.2)) * exp(-0.22 * behind);
  result = point.r < 0.0 ? vec4(0.02, 0.02, 0.025, backdrop) : vec4(lit, 1.0);
}"""


shown: Display | None = None


def show(cloud: Display | None) -> None:
    global shown
    shown = cloud
    _batch.cache_clear()
    redraw()


def viewports() -> list[bpy.types.Area]:
    return [
        area for window in bpy.context.window_manager.windows for area in window.screen.areas if area.type == "VIEW_3D"
    ]


def redraw(*kinds: str) -> None:
    """The 3D viewports' regions of these kinds, or all of them."""
    for region in (region for area in viewports() for region in area.regions):
        if not kinds or region.type in kinds:
            region.tag_redraw()


@functools.cache
def _shaders() -> tuple[gpu.types.GPUShader, gpu.types.GPUShader]:
    points, relief = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUShaderCreateInfo()
    between = gpu.types.GPUStageInterfaceInfo("motorforge_points")
    between.flat("VEC4", "tint")
    points.vertex_out(between)
    points.vertex_in(0, "VEC3", "position")
    points.vertex_in(1, "VEC4", "color")
    for kind, name in ("MAT4", "clip_from_cloud"), ("VEC4", "depth_from_cloud"), ("FLOAT", "size"):
        points.push_constant(kind, name)
    relief.vertex_in(0, "VEC2", "position")
    relief.sampler(0, "FLOAT_2D", "cloud")
    for kind, name in ("INT", "reach"), ("FLOAT", "footprint"), ("FLOAT", "backdrop"):
        relief.push_constant(kind, name)
    for info, vertex, fragment in (
        (points, _POINTS_VERTEX, _POINTS_FRAGMENT),
        (relief, _RELIEF_VERTEX, _RELIEF_FRAGMENT),
    ):
        info.fragment_out(0, "VEC4", "result")
        info.vertex_source(vertex)
        info.fragment_source(fragment)
    return gpu.shader.create_from_info(points), gpu.shader.create_from_info(relief)


@functools.cache
def _batch(cloud: Display) -> gpu.types.GPUBatch:
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="position", comp_type="F32", len=3, fetch_mode="FLOAT")
    layout.attr_add(id="color", comp_type="U8", len=4, fetch_mode="INT_TO_FLOAT_UNIT")
    buffer = gpu.types.GPUVertBuf(layout, len(cloud.points))
    buffer.attr_fill("position", cloud.points)
    buffer.attr_fill("color", cloud.colors)
    return gpu.types.GPUBatch(type="POINTS", buf=buffer)


@functools.lru_cache(maxsize=4)
def _canvas(size: tuple[int, int]) -> tuple[Any, ...]:
    """A frame buffer and its textures. The first holds colour, and depth in place of alpha."""
    colors, depths = (gpu.types.GPUTexture(size, format=kind) for kind in ("RGBA32F", "DEPTH_COMPONENT32F"))
    return gpu.types.GPUFrameBuffer(depth_slot=depths, color_slots=colors), colors, depths


def draw() -> None:
    if shown is None:
        return
    context = bpy.context
    settings, view, region = context.window_manager.motorforge, context.region_data, context.region
    points, relief = _shaders()
    frame, texture, _ = _canvas(tuple(gpu.state.viewport_get()[2:]))
    world_from_cloud = Matrix.Scale(1 / metres_per_unit(context.scene), 4)
    size = max(1, round(settings.point_size * context.preferences.system.pixel_size))
    with frame.bind():
        gpu.state.depth_mask_set(True)
        frame.clear(color=(-1, -1, -1, 0), depth=1.0)
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.blend_set("NONE")
        gpu.state.program_point_size_set(True)
        points.uniform_float("clip_from_cloud", view.perspective_matrix @ world_from_cloud)
        points.uniform_float("depth_from_cloud", (view.view_matrix @ world_from_cloud)[2])
        points.uniform_float("size", size)
        _batch(shown).draw(points)
    gpu.state.depth_test_set("NONE")
    gpu.state.depth_mask_set(False)
    gpu.state.program_point_size_set(False)
    gpu.state.blend_set("ALPHA")
    middle = (
        abs((view.view_matrix @ world_from_cloud @ Vector(shown.bounds.mean(axis=0))).z) if view.is_perspective else 1
    )
    relief.uniform_sampler("cloud", texture)
    relief.uniform_int("reach", size)
    relief.uniform_float("footprint", size * 2 * middle / (view.window_matrix[0][0] * region.width))
    relief.uniform_float("backdrop", 1.0 if settings.cloud_only else _DIMMING)
    batch_for_shader(relief, "TRIS", {"position": [(-1, -1), (3, -1), (-1, 3)]}).draw(relief)
    gpu.state.blend_set("NONE")


def release() -> None:
    """GPU memory must go before Blender's GPU context does."""
    _batch.cache_clear()
    _shaders.cache_clear()
    _canvas.cache_clear()
