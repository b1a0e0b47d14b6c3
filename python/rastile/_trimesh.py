"""trimesh's objects as the arguments of `Mesh`. trimesh itself is never imported."""

from typing import Any

import numpy as np

from ._material import Material, Texture


def is_geometry(thing: Any) -> bool:
    return hasattr(thing, "vertices") and hasattr(thing, "visual")


def is_scene(thing: Any) -> bool:
    return hasattr(thing, "graph") and hasattr(thing, "geometry")


def known_normals(mesh: Any) -> Any:
    """Return the vertex normals of a mesh that has them, or None where trimesh would first have to find them.

    That takes it longer than a picture takes.
    """
    cache = getattr(getattr(mesh, "_cache", None), "cache", None)
    return getattr(mesh, "vertex_normals", None) if cache is None or "vertex_normals" in cache else None


def arguments(mesh: Any, keep_look: bool) -> dict[str, Any]:
    if not is_geometry(mesh):
        raise TypeError(f"expected a trimesh.Trimesh or a trimesh.PointCloud, not a {type(mesh).__name__}")
    faces, visual = getattr(mesh, "faces", None), mesh.visual
    found = {"vertices": mesh.vertices, "faces": faces, "normals": None if faces is None else known_normals(mesh)}
    kind = visual.kind
    if kind == "texture" and visual.uv is not None and len(visual.uv):
        # trimesh's v runs up the image.
        found["uvs"] = np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1)
    if keep_look and kind == "texture":
        found["material"] = _material(visual.material, "uvs" in found)
    elif keep_look and kind == "face":
        found["face_colors"] = visual.face_colors
    elif keep_look and kind == "vertex" and len(visual.vertex_colors):
        found["colors"] = visual.vertex_colors
    return found


def _material(own: Any, has_uvs: bool) -> Material | None:
    if hasattr(own, "diffuse"):
        image = own.image if has_uvs else None
        # trimesh makes up a grey for a material that has only an image.
        return Material(own.diffuse) if image is None else Material(textures={"base_color": image})
    if not hasattr(own, "metallicRoughnessTexture"):
        return None

    def factor(value: Any, default: Any) -> Any:
        return default if value is None else value

    images = {
        ("base_color",): own.baseColorTexture,
        ("metallic", "roughness"): own.metallicRoughnessTexture,
        ("normal",): own.normalTexture,
        ("occlusion",): own.occlusionTexture,
        ("emissive",): own.emissiveTexture,
    }
    textures = {maps: Texture(image) for maps, image in images.items() if image is not None and has_uvs}
    return Material(
        # These bytes are glTF's linear factor, and not sRGB.
        np.asarray(factor(own.baseColorFactor, [255] * 4)) / 255,
        textures={name: texture for maps, texture in textures.items() for name in maps},
        metallic=factor(own.metallicFactor, 1.0),
        roughness=factor(own.roughnessFactor, 1.0),
        emissive=factor(own.emissiveFactor, 0.0),
        alpha_mode=factor(own.alphaMode, "opaque").lower(),
        alpha_cutoff=factor(own.alphaCutoff, 0.5),
        double_sided=bool(own.doubleSided),
    )
