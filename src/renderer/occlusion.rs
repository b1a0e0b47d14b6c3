//! Drawing the depth maps of ambient occlusion, keeping them while objects and sky stay still, and
//! tracing a camera's probes through them.

use glam::{DVec3, Vec3Swizzles};

use super::draw_list::DrawList;
use super::light_view::{LightView, Window};
use super::pass::Selection;
use super::prepass::Prepass;
use super::summary::Summary;
use super::view::{Stage, View, power_of_two_above};
use super::{OutputKind, Request};
use crate::Result;
use crate::environment::SkyPatch;
use crate::scene::Bounds;
use crate::shading::{BounceGrid, Occlusion, PatchMap, PatchMaps, Probes};

/// Empty texels around the objects, where lookups beside them end up.
const MARGIN: f64 = 4.0;
/// The outline of the objects' box covers at least about half this many texels of a map.
const TEXELS: f64 = 45_000.0;
/// Glass is in one of this many maps, and so holds back that share of the light.
const GLASS_EVERY: usize = 3;
/// A camera has at most about this many probes: one for every four by four pixels of 1080p.
const PROBES: u32 = 130_000;

#[derive(Default)]
pub(super) struct OcclusionMaps {
    pub maps: PatchMaps,
    /// Changes whenever `maps` does.
    pub revision: u64,
    /// The window that each map shows, and the revision of the world.
    drawn: Vec<Option<(Window, u64)>>,
    /// Where each map is drawn before it is packed.
    depths: Vec<f32>,
}

impl OcclusionMaps {
    pub fn update(
        &mut self,
        objects @ (_, summary): (&Request, &Summary),
        patches: impl Iterator<Item = SkyPatch> + Clone,
        list: &mut DrawList,
    ) -> Result<()> {
        let (PatchMaps { patches: kept, maps, texel }, bounds) =
            (&mut self.maps, summary.sums.bounds);
        if !patches.clone().eq(kept.iter().copied()) {
            kept.clear();
            kept.extend(patches);
            self.revision += 1;
        }
        maps.resize_with(kept.len(), PatchMap::default);
        self.drawn.resize(kept.len(), None);

        let bounds = if bounds.is_empty() { Bounds::around([DVec3::ZERO]) } else { bounds };
        let (sphere, side) = (Stage::around(bounds), texel_for(bounds));
        *texel = (side / sphere.radius) as f32;
        for (number, (map, drawn)) in maps.iter_mut().zip(&mut self.drawn).enumerate() {
            let view = LightView::distant(kept[number].toward.as_dvec3(), sphere);
            let window = view.window(view.extent(&bounds), side, (MARGIN, 8.0));
            if *drawn != Some((window, summary.revision)) {
                let has_glass = number % GLASS_EVERY == 0;
                let selection =
                    if has_glass { Selection::AllCasters } else { Selection::ShadowCasters };
                window.draw(objects, (selection, 0.0), list, &mut self.depths)?;
                map.pack(&self.depths, window.size, window.texels_from(&sphere));
                (*drawn, self.revision) = (Some((window, summary.revision)), self.revision + 1);
            }
        }
        Ok(())
    }
}

/// The side of the texels that are laid over a box.
fn texel_for(bounds: Bounds) -> f64 {
    let radius = Stage::around(bounds).radius;
    let half_size = (bounds.size() / (2.0 * radius)).max(DVec3::ZERO).min(DVec3::ONE);
    // The mean outline of a box is a quarter of its surface. A needle has next to none.
    let outline = (2.0 * half_size.dot(half_size.yzx())).max(0.1);
    power_of_two_above(radius * (outline / TEXELS / 2.0).sqrt())
}

/// The probes on what one camera sees.
#[derive(Default)]
pub(super) struct CameraProbes {
    prepass: Prepass,
    probes: Probes,
}

impl CameraProbes {
    /// `view` has reversed depths.
    pub fn update<'a>(
        &'a mut self,
        (maps, bounce): (&'a PatchMaps, &'a BounceGrid),
        objects @ (_, summary): (&Request, &Summary),
        view: &View,
        list: &mut DrawList,
    ) -> Result<Occlusion<'a>> {
        let Self { prepass, probes } = self;
        prepass.draw(objects, view, (PROBES, &[OutputKind::Normals]), list)?;
        let to_bounds = view.stage.to(&Stage::around(summary.sums.bounds));
        let (pool, simd) = (list.pipeline.pool(), list.pipeline.simd());
        probes.fill((prepass.size, prepass), (maps, to_bounds), pool, simd);
        probes.add_bounce((bounce, to_bounds), pool, simd);
        let per_unit = view.stage_to_clip.row(1).truncate().dot(view.axes.y_axis).abs();
        let spacing = (2.0 / (per_unit * f64::from(prepass.size.y))) as f32;
        Ok(Occlusion {
            maps,
            bounce,
            probes,
            stage_to_probe: prepass.stage_to_pixel.as_mat4(),
            spacing,
        })
    }
}
