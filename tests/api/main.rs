//! The compatibility promise: each public module, used as another crate would use it.
//!
//! A change that needs an edit to these files, other than an addition, breaks users.

mod attachments;
mod edits;
mod globs;
mod materials;
mod models;
mod outputs;
mod settings;
mod shaders;
mod threads;
mod world;

use std::fmt::Debug;

use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::scene::Scene;
use rastile::*;

/// A red square of side 2 around the origin. It faces +Z, and slides 4 units along +X in 2 seconds.
/// It has a green variant, and an orthographic camera 4 units high at a distance of 5.
const SQUARE: &[u8] = include_bytes!("square.gltf");

fn square(pool: &Pool) -> Result<Scene> {
    Loader::new(pool).model_from_bytes(SQUARE, "square.gltf")
}

/// Pins the names, the types and the values of some fields.
macro_rules! assert_fields {
    ($owner:ident { $($field:ident: $type:ty = $value:expr,)* }) => {$(
        let (actual, expected): (&$type, $type) = (&$owner.$field, $value);
        assert_eq!(*actual, expected, stringify!($field));
    )*};
}
use assert_fields;

const fn is_shareable<T: Debug + Send + Sync>() {}
const fn is_sendable<T: Debug + Send>() {}

const fn is_cloned<T: Clone>() {}
const fn is_value<T: Copy + PartialEq>() {}
const fn is_key<T: Copy + Eq + std::hash::Hash>() {}
const fn is_ordered<T: Ord>() {}
const fn has_default<T: Default>() {}

const _: () = {
    use rastile::pipeline::{Attachment, ColorTarget, Stencil, StencilFace, StencilOperation};
    use rastile::renderer::{
        Buffers, ClipPlane, ClipSpace, Element, Framebuffer, ObjectMasks, OutputKind, PixelBox,
        PixelMask, Request,
    };
    use rastile::scene::{AlphaMode, Image, Map, Material, TextureRef};
    use rastile::texture::{Texture3d, TextureArray};
    use rastile::world::{LightHandle, Mesh, Model, ObjectHandle, Per, World};

    is_shareable::<(Attachment, Buffers, Request, ClipSpace, ObjectMasks)>();
    is_shareable::<(Image, TextureRef, Texture3d, TextureArray, Stencil, ColorTarget)>();
    is_cloned::<(World, Model, Mesh, Material, Image, Framebuffer, Request, ClipSpace)>();
    is_cloned::<(ObjectMasks, PixelMask, Texture3d, TextureArray, batch::Selector)>();
    is_value::<(AlphaMode, ClipPlane, batch::DefaultMaterial)>();
    is_key::<(ObjectHandle, LightHandle, OutputKind, Element, Map, Per, PixelBox)>();
    is_key::<(ColorTarget, Stencil, StencilFace, StencilOperation)>();
    is_ordered::<(ObjectHandle, LightHandle, OutputKind, Map)>();
    has_default::<(World, Material, AlphaMode, PixelBox, PixelMask, StencilOperation)>();
};

const _: () = {
    is_shareable::<(Error, ErrorKind, Format, Target, simd::Level, color::ToneMap)>();
    is_shareable::<(batch::Batch, batch::Plan, batch::Report, batch::Source, batch::View)>();
    is_shareable::<(camera::Camera, camera::Framing, camera::Orbit, camera::Shot)>();
    is_shareable::<(environment::Environment, environment::SkyImage, Loader, load::Limits)>();
    is_shareable::<(pipeline::Pipeline, pipeline::Draw, pipeline::Pass, pipeline::Stats)>();
    is_shareable::<(Pool, pool::Event, pool::Job<u8>, pool::Progress, pool::Poster<u8>)>();
    is_shareable::<(renderer::Renderer, renderer::Model, renderer::Settings)>();
    is_shareable::<(Scene, scene::Pose, renderer::GroundTruth)>();
    is_shareable::<(texture::Texture, texture::CubeTexture, texture::TextureStack)>();
    is_shareable::<(
        rastile::world::World,
        rastile::world::Mesh,
        scene::Material,
        renderer::Framebuffer,
    )>();
    is_sendable::<(pool::MainQueue<u8>, pool::Worker<threads::Total>)>();
    #[cfg(feature = "viewer")]
    is_shareable::<viewer::Viewer>();
};

#[test]
fn an_error_has_a_kind_a_file_and_a_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing.glb");
    let error = Loader::new(&Pool::default()).model(&path).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Io, Some(&*path)));
    let cause = std::error::Error::source(&error).and_then(|c| c.downcast_ref::<std::io::Error>());
    assert_eq!(cause.map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));

    let own = Error::new(ErrorKind::Malformed, "no header").in_file("a.bin");
    assert_eq!(own.to_string(), "a.bin: no header");
    assert_eq!(Target::new(MAX_SIZE + 1, 1).unwrap_err().kind(), ErrorKind::Limit);
}

#[cfg(feature = "cli")]
#[test]
fn the_program_can_be_called() {
    let status = cli::main(["rastile", "no-such-command"].map(Into::into));
    assert_eq!(status, std::process::ExitCode::from(2));
}

#[cfg(feature = "viewer")]
#[test]
fn the_viewer_checks_its_settings_before_it_opens_a_window() {
    let viewer = viewer::Viewer::new()
        .models(["square.gltf"])
        .sky(batch::Sky::Outdoors)
        .sky_folders(["skies"])
        .settings(renderer::Settings::default())
        .together(true)
        .refine(false)
        .size(8, 8)
        .threads(0);
    assert_eq!(viewer.run().unwrap_err().kind(), ErrorKind::Misuse);
}
