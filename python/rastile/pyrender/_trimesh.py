"""A `trimesh.Trimesh` as a primitive. trimesh itself is never imported."""

import copy
from typing import Any

import numpy as np

from .. import _core
from .._trimesh import known_normals
from .material import Material, MetallicRoughnessMaterial
from .primitive import Primitive

_GLTF_PROPERTIES = (
    *("baseColorFactor", "baseColorTexture", "metallicFactor", "roughnessFactor", "metallicRoughnessTexture"),
    *("normalTexture", "occlusionTexture", "emissiveTexture", "emissiveFactor", "alphaCutoff"),
)


def primitive_of(mesh: Any, material: Material | None, smooth: bool) -> Primitive:
    if not (hasattr(mesh, "faces") and hasattr(mesh, "visual")):
        raise TypeError(f"expected a Trimesh or a list of them, not a {type(mesh).__name__}")
    primitive = Primitive(np.array(mesh.vertices, np.float32), indices=mesh.faces, material=_material(mesh, material))
    assert primitive.indices is not None
    faces, kind = primitive.indices, mesh.visual.kind
    if smooth:
        primitive.normals = _vertex_normals(mesh, primitive)
    else:
        primitive.positions, primitive.indices = primitive.positions[faces.ravel()], None
        primitive.normals = np.asarray(mesh.face_normals, np.float32).repeat(3, axis=0)

    def at_vertices(values: Any) -> Any:
        return np.array(values) if smooth else np.asarray(values)[faces.ravel()]

    if kind == "texture" and mesh.visual.uv is not None and len(mesh.visual.uv):
        primitive.texcoord_0 = at_vertices(mesh.visual.uv)
    elif kind == "vertex" and material is None:
        primitive.color_0 = at_vertices(mesh.visual.vertex_colors)
    elif kind == "face" and material is None:
        if smooth:
            raise ValueError("a mesh with face colours needs smooth=False")
        primitive.color_0 = np.asarray(mesh.visual.face_colors).repeat(3, axis=0)
    return primitive


def _vertex_normals(mesh: Any, primitive: Primitive) -> Any:
    known = known_normals(mesh)
    if known is None and primitive.indices is not None:
        return _core.pyrender_normals(primitive.positions, primitive.indices)
    return np.array(known, np.float32)


def _material(mesh: Any, given: Material | None) -> Material:
    if given is not None:
        return copy.deepcopy(given)
    kind = mesh.visual.kind
    own = mesh.visual.material if kind == "texture" else None
    if isinstance(own, Material):
        return own
    if own is not None and hasattr(own, "metallicRoughnessTexture"):
        properties = {name: getattr(own, name) for name in _GLTF_PROPERTIES}
        return MetallicRoughnessMaterial(alphaMode="BLEND", doubleSided=bool(own.doubleSided), **properties)
    if own is not None and hasattr(own, "diffuse"):
        # The GGX lobe that is as wide as Phong's with this exponent.
        exponent = float(np.ravel(own.kwargs.get("Ns", 1.0))[0])
        return MetallicRoughnessMaterial(
            alphaMode="BLEND",
            baseColorFactor=own.diffuse,
            baseColorTexture=own.image,
            roughnessFactor=(1 + exponent / 2) ** -0.25,
        )
    grey = 1.0 if kind in ("vertex", "face") else 0.3
    return MetallicRoughnessMaterial(
        alphaMode="BLEND", baseColorFactor=[grey] * 3, metallicFactor=0.2, roughnessFactor=0.8
    )
