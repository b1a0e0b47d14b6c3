//! The built-in materials, lights and sky. They are ordinary users of the public shader traits.
//!
//! Lighting happens in *stage space*: world space, with its origin at the eye and scaled to about
//! the size of the objects. Single precision is then enough for any model's size and place.

mod atlas;
mod bounce;
mod brdf;
mod channel;
mod coarse_shadow;
mod dfg;
mod iridescence;
mod layers;
mod light;
mod maps;
mod material;
mod mesh;
mod occlusion;
mod output;
mod packing;
mod paint;
mod patch_map;
mod pbr;
mod phong;
mod probes;
mod shadow;
mod shadow_map;
mod sky;
mod staged;
mod surface;
mod surroundings;
#[cfg(test)]
mod tests;
mod translucency;
mod transmission;
mod truth;
mod uniforms;

pub use bounce::{BounceGrid, SIDES};
pub use channel::Channel;
pub use light::StageLight;
pub use maps::{PreparedMaterial, SOLID_ALPHA};
pub use material::MaterialShader;
pub use mesh::Mesh;
pub use occlusion::{FLOOR_WARP, FloorLight, Occlusion, PatchMaps};
pub use output::{Element, OutputKind};
pub use packing::prepare_materials;
pub use patch_map::PatchMap;
pub use probes::{ProbeSites, Probes};
pub use shadow::{MAX_CASCADES, PlacedMap, Shadow};
pub use shadow_map::ShadowMap;
pub use sky::SkyShader;
pub use surroundings::KeyShadow;
pub use transmission::{Peel, TransmissionMap};
pub use truth::{Labels, Placement};
pub use uniforms::{Look, SkyLight, Uniforms};

/// Collects one step's results for a whole batch. The CPU overlaps the turns of a short loop, but in
/// a long one it waits for each division and each load in turn.
macro_rules! stage {
    ($results:ident = for $index:pat in 0..$count:expr => $result:expr) => {
        let mut $results = crate::simd::Stack::<_, 16>::new();
        let $results = $results.fill(
            $count,
            #[inline(always)]
            |$index| $result,
        );
    };
}
use stage;
