"""pyrender's constants."""

DEFAULT_Z_NEAR = 0.05
DEFAULT_Z_FAR = 100.0
DEFAULT_SCENE_SCALE = 2.0
MAX_N_LIGHTS = 4
SHADOW_TEX_SZ = 2048

# These have no effect here.
TARGET_OPEN_GL_MAJOR, TARGET_OPEN_GL_MINOR = 4, 1
MIN_OPEN_GL_MAJOR, MIN_OPEN_GL_MINOR = 3, 3
FLOAT_SZ = UINT_SZ = 4
TEXT_PADDING = 20


class RenderFlags:
    """Options of `OffscreenRenderer.render`, to be combined with `|`."""

    NONE = 0
    DEPTH_ONLY = 1 << 0
    OFFSCREEN = 1 << 1
    FLIP_WIREFRAME = 1 << 2
    ALL_WIREFRAME = 1 << 3
    ALL_SOLID = 1 << 4
    SHADOWS_DIRECTIONAL = 1 << 5
    SHADOWS_POINT = 1 << 6
    SHADOWS_SPOT = 1 << 7
    SHADOWS_ALL = SHADOWS_DIRECTIONAL | SHADOWS_POINT | SHADOWS_SPOT
    VERTEX_NORMALS = 1 << 8
    FACE_NORMALS = 1 << 9
    SKIP_CULL_FACES = 1 << 10
    RGBA = 1 << 11
    FLAT = 1 << 12
    SEG = 1 << 13


class TextAlign:
    """The places of a viewer's captions."""

    CENTER, CENTER_LEFT, CENTER_RIGHT = 0, 1, 2
    BOTTOM_LEFT, BOTTOM_RIGHT, BOTTOM_CENTER = 3, 4, 5
    TOP_LEFT, TOP_RIGHT, TOP_CENTER = 6, 7, 8


class GLTF:
    """glTF's numbers for filters, wrap modes and kinds of primitive."""

    NEAREST, LINEAR = 0x2600, 0x2601
    NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_NEAREST = 0x2700, 0x2701
    NEAREST_MIPMAP_LINEAR, LINEAR_MIPMAP_LINEAR = 0x2702, 0x2703
    REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT = 0x2901, 0x812F, 0x8370
    POINTS, LINES, LINE_LOOP, LINE_STRIP = 0, 1, 2, 3
    TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = 4, 5, 6


class BufFlags:
    """The bits of `Primitive.buf_flags`."""

    POSITION = 0
    NORMAL, TANGENT, TEXCOORD_0, TEXCOORD_1, COLOR_0, JOINTS_0, WEIGHTS_0 = 1, 2, 4, 8, 16, 32, 64


class TexFlags:
    """The bits of `Material.tex_flags`."""

    NONE = 0
    NORMAL, OCCLUSION, EMISSIVE, BASE_COLOR, METALLIC_ROUGHNESS, DIFFUSE, SPECULAR_GLOSSINESS = 1, 2, 4, 8, 16, 32, 64


class ProgramFlags:
    """The kinds of pyrender's GLSL programs."""

    NONE, USE_MATERIAL, VERTEX_NORMALS, FACE_NORMALS = 0, 1, 2, 4
