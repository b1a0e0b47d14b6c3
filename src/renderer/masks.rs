//! Each object's box and mask, as it is seen and as if nothing hid it.

use glam::{DVec2, IVec2, UVec2, Vec4Swizzles};

use super::OutputKind;
use super::pass::WorldPass;
use super::picture::{CameraRenderer, Shared};
use super::view::View;
use crate::Result;
use crate::pipeline::{Draw, Pass, Rect};
use crate::shading::Look;
use crate::target::{Format, Target};
use crate::world::{ObjectHandle, Placed};

/// A rectangle of pixels, measured from the picture's top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PixelBox {
    /// Its first column.
    pub x: u32,
    /// Its first row.
    pub y: u32,
    /// Its number of columns.
    pub width: u32,
    /// Its number of rows.
    pub height: u32,
}

/// Some pixels of a picture. It takes memory only for the box around them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PixelMask {
    bounds: PixelBox,
    pixels: Vec<bool>,
    count: u64,
}

impl PixelMask {
    /// The smallest box around its pixels, unless there are none.
    pub fn bounds(&self) -> Option<PixelBox> {
        (self.count > 0).then_some(self.bounds)
    }

    /// Whether each pixel of that box belongs to it, row by row.
    pub fn pixels(&self) -> &[bool] {
        &self.pixels
    }

    /// How many pixels belong to it.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether a pixel of the picture belongs to it.
    pub fn contains(&self, x: u32, y: u32) -> bool {
        let PixelBox { width, height, .. } = self.bounds;
        let (x, y) = (x.wrapping_sub(self.bounds.x), y.wrapping_sub(self.bounds.y));
        x < width && y < height && self.pixels[(y * width + x) as usize]
    }

    /// The pixels from `min` up to `end` of which `belongs` holds.
    fn new(min: UVec2, end: UVec2, belongs: impl Fn(UVec2) -> bool) -> Self {
        let all = |min: UVec2, end: UVec2| {
            (min.y..end.y).flat_map(move |y| (min.x..end.x).map(move |x| UVec2::new(x, y)))
        };
        let (mut least, mut most, mut count) = (UVec2::MAX, UVec2::ZERO, 0);
        all(min, end).filter(|&pixel| belongs(pixel)).for_each(|pixel| {
            (least, most, count) = (least.min(pixel), most.max(pixel + 1), count + 1);
        });
        if count == 0 {
            return Self::default();
        }
        let UVec2 { x: width, y: height } = most - least;
        let bounds = PixelBox { x: least.x, y: least.y, width, height };
        Self { bounds, pixels: all(least, most).map(belongs).collect(), count }
    }
}

/// Where one object is in a picture, by the rules of ground [truth](OutputKind).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectMasks {
    /// The object.
    pub object: ObjectHandle,
    /// Its id.
    pub id: u32,
    /// The pixels in which it is seen.
    pub visible: PixelMask,
    /// The pixels of the picture in which it would be seen if no other object were there.
    pub amodal: PixelMask,
}

impl ObjectMasks {
    /// The share of it that no other object hides, from 0 to 1. It is 0 if it is out of view.
    pub fn visible_share(&self) -> f64 {
        self.visible.count as f64 / self.amodal.count.max(1) as f64
    }
}

impl CameraRenderer {
    /// A picture that holds, for each pixel, one more than the place of the object that it shows.
    pub fn draw_owners(&mut self, shared: &Shared, view: &View) -> Result<Target> {
        let mut owners = Target::with_format(view.size.x, view.size.y, Format::R32Uint)?;
        let uniforms = shared.uniforms(Look::None, view, &[OutputKind::Ids]);
        let what = WorldPass { ids_are_places: true, ..shared.pass(view, &uniforms) };
        self.list.draw(&what, Pass::new(), &mut [(&mut owners).into()])?;
        Ok(owners)
    }

    /// Draws the object alone, into just the part of the picture that it can reach.
    pub fn masks_of(
        &mut self,
        object: Placed,
        (shared, view): (&Shared, &View),
        owners: &Target,
    ) -> Result<ObjectMasks> {
        let (visible, amodal) = Default::default();
        let mut masks = ObjectMasks { object: object.handle, id: object.id, visible, amodal };
        let (min, end) = reach(&object, shared, view);
        if !min.cmplt(end).all() {
            return Ok(masks);
        }
        let (size, corner) = (end - min, -min.as_ivec2());
        let mut alone = Target::with_format(size.x, size.y, Format::Depth)?;
        let uniforms = shared.uniforms(Look::None, view, &[]);
        let viewport = Some(Rect::new(corner.x, corner.y, view.size.x, view.size.y));
        let what = WorldPass { only: Some(object), viewport, ..shared.pass(view, &uniforms) };
        self.list.draw(&what, Pass::new(), &mut [(&mut alone).into()])?;

        let at = |pixel: UVec2, width: u32| (pixel.y * width + pixel.x) as usize;
        let is_seen = |pixel| owners.color[at(pixel, view.size.x)] == object.place + 1;
        masks.visible = PixelMask::new(min, end, is_seen);
        masks.amodal =
            PixelMask::new(min, end, |p| alone.depth[at(p - min, size.x)] != 0 || is_seen(p));
        Ok(masks)
    }
}

/// The first pixel that an object may cover, and the one past the last.
fn reach(object: &Placed, shared: &Shared, view: &View) -> (UVec2, UVec2) {
    let (bounds, to_pixel) = (object.model.loose_bounds(), view.pixel_to_clip().inverse());
    let to_clip = view.stage_to_clip * view.stage.hold(object.to_world);
    let corners = bounds.corners().map(|corner| to_clip * corner.extend(1.0));
    if bounds.is_empty() || corners.iter().all(|corner| corner.w <= 0.0) {
        return Default::default();
    }
    if !corners.iter().all(|corner| corner.w > 0.0) {
        return (UVec2::ZERO, view.size);
    }
    // Points and lines are wider than their bounds.
    let width = shared.request.settings.point_size.unwrap_or(super::pass::MAX_POINT_SIZE as f32);
    let width = width.max(1.0) * shared.request.settings.pixel_ratio;
    let margin = f64::from(width.min(Draw::MAX_WIDTH)) / 2.0 + 2.0;
    let pixels = corners.map(|corner| (to_pixel * (corner.xyw() / corner.w)).truncate());
    let least = pixels.into_iter().fold(DVec2::INFINITY, DVec2::min) - margin;
    let most = pixels.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max) + margin;
    let within =
        |pixel: DVec2| pixel.as_ivec2().clamp(IVec2::ZERO, view.size.as_ivec2()).as_uvec2();
    (within(least), within(most))
}
