//! Drawing shadow maps, and keeping them while nothing moves.
//!
//! All cameras share a light's maps of all the objects. A camera that sees their texels too large
//! adds cascades, which are fitted to the surfaces that it really sees (after Lauritzen et al.,
//! "Sample Distribution Shadow Maps", 2011).

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};

use super::Request;
use super::draw_list::DrawList;
use super::light_view::{Extent, LightView, Window};
use super::pass::Selection;
use super::prepass::Prepass;
use super::summary::Summary;
use super::view::{Stage, View, power_of_two_above};
use crate::Result;
use crate::shading::{MAX_CASCADES, PlacedMap, Shadow, ShadowMap};

/// How many lights cast shadows, besides the sky.
pub(super) const MAX_CASTERS: usize = 8;
/// The most texels across what a map shows.
const SIZE: f64 = 1280.0;
/// How many cascades one camera may have, under all lights together.
const CASCADE_BUDGET: usize = 8;
/// A cascade's texels are at most this many times halved.
const MAX_ZOOM: usize = 20;
/// A lamp's face serves the plane from -1 to 1, and shows this much, which leaves room for penumbras.
const FACE_REACH: f64 = 1.24;
/// From further than this many radii, a lamp is as good as a distant light.
const FAR_OFF: f64 = 4096.0;
/// Pushes depths away from the light by this many texels' worth of slope.
const SLOPE_BIAS: f32 = -1.0;
/// How many texels of a cascade lie outside of what it serves.
const MARGIN: f64 = 24.0;
/// How many pixels the picture has that cascades are fitted to.
const PREPASS_PIXELS: u32 = 6000;
const ALL_AROUND: [DVec3; 6] =
    [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

/// A light that casts shadows.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Caster {
    /// A position in the world if w is 1; for a distant light, the direction to it, with w 0.
    pub place: DVec4,
    /// A lamp's radius, or the tangent of a distant light's angular radius.
    pub size: f64,
}

/// Maps, each of which is drawn again only if its window or the world has changed.
#[derive(Default)]
struct KeptMaps {
    maps: Vec<(ShadowMap, Option<(Window, u64)>)>,
    depths: [Vec<f32>; 2],
}

/// A window of one of the casters.
#[derive(Clone, Copy)]
struct Face {
    caster: usize,
    window: Window,
    /// As for [`LightView::softness`].
    size: f64,
}

/// The maps that all cameras share.
#[derive(Default)]
pub(super) struct Shadows {
    pub casters: Vec<Caster>,
    faces: Vec<Face>,
    kept: KeptMaps,
}

/// The maps of one camera.
#[derive(Default)]
pub(super) struct Cascades {
    /// Each with the number of its face, from coarse to fine.
    windows: Vec<(usize, Window)>,
    kept: KeptMaps,
    prepass: Prepass,
    /// Points that the camera sees, and the width of a pixel at each, in the world.
    seen: Vec<(DVec3, f64)>,
}

impl KeptMaps {
    fn update(
        &mut self,
        windows: impl Iterator<Item = Window>,
        objects @ (_, summary): (&Request, &Summary),
        list: &mut DrawList,
    ) -> Result<()> {
        for (number, window) in windows.enumerate() {
            self.maps.resize_with(self.maps.len().max(number + 1), Default::default);
            let ((map, shown), [solid, clear]) = (&mut self.maps[number], &mut self.depths);
            if *shown == Some((window, summary.revision)) {
                continue;
            }
            window.draw(objects, (Selection::ShadowCasters, SLOPE_BIAS), list, solid)?;
            clear.clear();
            if summary.sums.totals.has_glass || summary.sums.totals.has_blending {
                window.draw(objects, (Selection::ClearCasters, SLOPE_BIAS), list, clear)?;
            }
            map.fill(window.size, [solid, clear], list.pipeline.pool(), list.pipeline.simd());
            *shown = Some((window, summary.revision));
        }
        Ok(())
    }
}

impl Shadows {
    pub fn update(
        &mut self,
        objects @ (_, summary): (&Request, &Summary),
        casters: impl Iterator<Item = Caster>,
        list: &mut DrawList,
    ) -> Result<()> {
        let bounds = summary.sums.bounds;
        self.casters.clear();
        self.casters.extend(casters);
        self.faces.clear();
        for (number, caster) in self.casters.iter().enumerate().filter(|_| !bounds.is_empty()) {
            for (view, size) in caster.views(Stage::around(bounds)) {
                let reach = DVec2::splat(if view.is_distant { f64::INFINITY } else { FACE_REACH });
                let extent = view.extent(&bounds).within(Extent { min: -reach, max: reach });
                let texel = power_of_two_above(extent.size().max_element() / SIZE);
                if extent.size().min_element() >= 0.0 && texel.is_normal() {
                    let window = view.window(extent, texel, (0.0, ShadowMap::SIDE_STEP.into()));
                    self.faces.push(Face { caster: number, window, size });
                }
            }
        }
        self.kept.update(self.faces.iter().map(|face| face.window), objects, list)
    }
}

impl Caster {
    /// Each with the size of the light in its terms.
    fn views(&self, sphere: Stage) -> ArrayVec<(LightView, f64), 6> {
        let (place, offset) = (self.place.xyz(), self.place.xyz() - sphere.centre);
        let distant =
            |toward, size| ArrayVec::from_iter([(LightView::distant(toward, sphere), size)]);
        if self.place.w == 0.0 {
            distant(place.normalize_or(DVec3::Y), self.size)
        } else if offset.length() > FAR_OFF * sphere.radius {
            distant(offset.normalize_or(DVec3::Y), self.size / offset.length())
        } else {
            ALL_AROUND.map(|axis| (LightView::from_lamp(place, axis, sphere), self.size)).into()
        }
    }
}

impl Face {
    /// How often its texels must be halved where a unit of the plane and a pixel are this long.
    fn zoom_for(&self, unit: f64, pixel: f64) -> usize {
        // Under a wide light, even the sharpest shadow is some pixels wide.
        let tangent = if self.window.view.is_distant { self.size } else { 0.0 };
        let too_large = self.window.texel * unit / (pixel * (3.0 + 60.0 * tangent));
        libm::frexp(too_large.min(1e9)).1.clamp(0, MAX_ZOOM as i32) as usize
    }

    /// The cascades for points that are seen, from fine to coarse.
    fn cascades(&self, seen: &[(DVec3, f64)]) -> ArrayVec<Window, MAX_CASCADES> {
        let view = self.window.view;
        // For each zoom: the points that need at least that.
        let mut needs = [(Extent::EMPTY, 0); MAX_ZOOM + 1];
        for &(point, pixel) in seen {
            let (place, unit) = view.project(point);
            if unit > 0.0 && (view.is_distant || place.abs().max_element() <= 1.0) {
                let (extent, count) = &mut needs[self.zoom_for(unit, pixel)];
                (*extent, *count) = (extent.union(Extent::at(place)), *count + 1);
            }
        }
        for zoom in (0..MAX_ZOOM).rev() {
            let [(own, count), (finer, more)] = [needs[zoom], needs[zoom + 1]];
            needs[zoom] = (own.union(finer), count + more);
        }
        // A cascade must serve a hundredth of the picture, and takes in all that fits.
        let (mut windows, mut served, mut finest) = (ArrayVec::new(), 0, MAX_ZOOM);
        for zoom in (1..=MAX_ZOOM).rev() {
            let texel = libm::ldexp(self.window.texel, -(zoom as i32));
            let fits = |&least: &usize| needs[least].0.size().max_element() <= SIZE * texel;
            let is_worth_it = needs[zoom].1 > served + PREPASS_PIXELS / 100;
            if zoom <= finest
                && is_worth_it
                && !windows.is_full()
                && let Some(least) = (1..=zoom).find(fits)
            {
                // While it stays small, it may as well be sharper than it must.
                let (extent, steps) = (needs[least].0, (2.0 * MARGIN, ShadowMap::SIDE_STEP.into()));
                let sharpest = power_of_two_above(extent.size().max_element() / (SIZE / 2.0));
                windows.push(view.window(extent, sharpest.clamp(texel / 4.0, texel), steps));
                (served, finest) = (needs[least].1, least - 1);
            }
        }
        windows
    }

    fn placed<'a>(&self, window: &Window, map: &'a ShadowMap, stage: &Stage) -> PlacedMap<'a> {
        let view = &window.view;
        let region = if *window != self.window {
            [DVec2::splat(MARGIN), window.size.as_dvec2() - MARGIN]
        } else if view.is_distant {
            [DVec2::NEG_INFINITY, DVec2::INFINITY]
        } else {
            // A little more than its share, so that rounding leaves no gap between two faces.
            [-1.001, 1.001].map(|end| end / window.texel - window.origin)
        };
        let unit = if view.is_distant { 1.0 } else { view.sphere.radius };
        PlacedMap {
            map,
            stage_to_texel: window.texels_from(stage).as_mat4(),
            region: region.map(|corner| corner.as_vec2()),
            texel: (window.texel * unit / stage.radius) as f32,
            depth_step: view.depth_step().map(|step| (step * window.texel) as f32),
            softness: (view.softness(self.size) / window.texel) as f32,
        }
    }
}

impl Cascades {
    /// Gives the shadow of each caster, as a camera with reversed depths needs it.
    pub fn update<'a>(
        &'a mut self,
        shadows: &'a Shadows,
        objects @ (_, summary): (&Request, &Summary),
        view: &View,
        list: &mut DrawList,
    ) -> Result<ArrayVec<Shadow<'a>, { MAX_CASTERS + 1 }>> {
        let (bounds, stage) = (summary.sums.bounds, view.stage);
        let pixel_at = |point: DVec3| stage.radius / view.pixels_per_unit(stage.place(point));
        // Most pictures are of whole objects, and need no look at what they show.
        let eye = stage.centre + view.eye.xyz() * stage.radius;
        let nearest = eye.max(bounds.min).min(bounds.max);
        let may_need_more = |face: &Face| {
            let units = bounds.corners().map(|corner| face.window.view.project(corner).1);
            let pixel = pixel_at(nearest).max(f64::MIN_POSITIVE);
            face.zoom_for(units.into_iter().fold(0.0, f64::max), pixel) > 0
        };
        self.windows.clear();
        if shadows.faces.iter().any(may_need_more) {
            self.prepass.draw(objects, view, (PREPASS_PIXELS, &[]), list)?;
            self.seen.clear();
            let points = self.prepass.positions().map(|place| stage.centre + place * stage.radius);
            self.seen.extend(points.map(|point| (point, pixel_at(point))));
            for (number, face) in shadows.faces.iter().enumerate() {
                let windows = face.cascades(&self.seen).into_iter().rev();
                self.windows.extend(windows.map(|window| (number, window)));
            }
            self.windows.truncate(CASCADE_BUDGET);
        }
        self.kept.update(self.windows.iter().map(|&(_, window)| window), objects, list)?;
        Ok(self.placed(shadows, stage))
    }

    /// The shadow of each caster on a stage, with the cascades that it has now.
    pub fn placed<'a>(
        &'a self,
        shadows: &'a Shadows,
        stage: Stage,
    ) -> ArrayVec<Shadow<'a>, { MAX_CASTERS + 1 }> {
        let mut placed =
            ArrayVec::from_iter(shadows.casters.iter().map(|&Caster { place, .. }| {
                let light =
                    if place.w == 0.0 { place } else { stage.place(place.xyz()).extend(1.0) };
                Shadow { light: light.as_vec4(), faces: ArrayVec::new() }
            }));
        for (number, (face, (map, _))) in shadows.faces.iter().zip(&shadows.kept.maps).enumerate() {
            let cascades =
                self.windows.iter().zip(&self.kept.maps).filter(|(it, _)| it.0 == number);
            let cascades = cascades.map(|((_, window), (map, _))| (window, map));
            let maps = [(&face.window, map)].into_iter().chain(cascades);
            placed[face.caster]
                .faces
                .push(maps.map(|(it, map)| face.placed(it, map, &stage)).collect());
        }
        placed
    }
}
