//! A name that works under glob imports keeps working: no module gains an item of the same name.
#![allow(unused_imports)]

use rastile::{
    assets::*, batch::*, camera::*, color::*, environment::*, export::*, image::*, load::*,
    math::*, pipeline::*, pool::*, renderer::*, scene::*, shader::*, simd::*, texture::*, world::*,
    *,
};

/// Fails to compile if two of the globs bring different things of one of these names.
macro_rules! unambiguous {
    ($($name:ident)*) => { $(use self::$name as _;)* };
}

unambiguous! {
    Animation Antialiasing Attribute Background Blend BlendEquation BlendFactor Bounds Camera
    Channels Choice Compare Convention Coords CubeFace CubeTexture Cull Direction Draw Environment
    Error ErrorKind F32 Field Filter Fragment Frame Framing GroundTruth I32 Instance Intrinsics Job
    Kernel LANES Lens Level Light Loader MAX_SIZE MainQueue Mask Message Model Moment Orbit Outcome
    Output Outputs Pass Pipeline Pixel Placement Plan Playback PolygonMode Pool Port Pose Poster
    Progress Rect Renderer Report Result Sampler Scene Scope ScreenBatch ScreenShader Service
    Settings Shader Shading Shard Shot Simd Sky SkyImage Source StackBuilder Stats Sweep Target
    Texture TextureStack ThreadStats TileStats ToneMap Transform Up Varyings Vec2 Vec3 Vec4 Vertex
    View ViewWindow Viewpoint Views Widen Winding Worker Wrap decode decode_srgb encode_depth
    encode_ids encode_linear encode_normals encode_srgb linear_from_srgb8 luminance model outdoors
    save studio vec2 vec3 vec4 write
}

unambiguous! {
    AlphaMode Attachment Buffers Center ClipPlane ClipSpace ColorTarget DefaultMaterial
    Element Flat FragmentOutputs Framebuffer Image LightHandle Linear Map Material Mesh ObjectHandle
    ObjectMasks OutputKind OutputValue Per PixelBox PixelData PixelMask Request Selector Stencil
    StencilFace StencilOperation Texture3d TextureArray TextureRef World save_output
}
