//! A GPU in slow motion: one primitive after another, sample by sample, in exact arithmetic.
//!
//! Its primitives have one colour and one depth, and corners on sixteenths of a pixel, which
//! snapping leaves where they are. Every sample therefore has just one right answer.

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, IVec2, UVec2, Vec4, dvec2};
use rastile::pipeline::{
    Antialiasing, Blend, BlendEquation, BlendFactor, Compare, StencilOperation, Winding,
};

use crate::shaders::{Picture, is_hole};
use crate::{any_color, anywhere, centres, passes};

/// Vulkan's standard sample locations, in sixteenths from the pixel's top left corner.
pub fn sample_places(antialiasing: Antialiasing) -> Vec<DVec2> {
    let places: &[[u8; 2]] = match antialiasing {
        Antialiasing::Msaa2 => &[[12, 12], [4, 4]],
        Antialiasing::Msaa4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        Antialiasing::Msaa8 => {
            &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]]
        }
        _ => &[[8, 8]],
    };
    places.iter().map(|&[x, y]| dvec2(x.into(), y.into()) / 16.0).collect()
}

pub type Formula = (BlendFactor, BlendEquation, BlendFactor);
/// A rectangle's top left corner and size.
pub type Area = (IVec2, UVec2);

#[derive(Clone, Copy)]
pub struct Triangle {
    /// In pixels from the viewport's corner.
    pub corners: [DVec2; 3],
    pub depth: f64,
    pub color: Vec4,
}

impl Triangle {
    /// A triangle within `reach` pixels of some place, at one of a few depths so that ties occur.
    pub fn random(rng: &mut Rng, size: UVec2, reach: f64) -> Self {
        let (middle, steps) = (anywhere(rng, size, 0.0), crate::pick(rng, &[2.0, 8.0, 16.0]));
        let corners = [(); 3]
            .map(|()| ((middle + anywhere(rng, UVec2::ZERO, reach)) * steps).round() / steps);
        Self { corners, depth: f64::from(rng.u8(0..=8)) / 8.0, color: any_color(rng) }
    }

    /// Direct3D's top-left rule.
    fn covers(&self, place: DVec2) -> bool {
        let [a, b, c] = self.corners;
        let clockwise = if (b - a).perp_dot(c - a) > 0.0 { [a, b, c] } else { [a, c, b] };
        (0..3).all(|edge| {
            let (from, along) = (clockwise[edge], clockwise[(edge + 1) % 3] - clockwise[edge]);
            let (top, left) = (along.y == 0.0 && along.x > 0.0, along.y < 0.0);
            let side = along.perp_dot(place - from);
            side > 0.0 || (side == 0.0 && (top || left))
        })
    }

    /// The side of the point that stands for it, at its first corner.
    pub fn point_size(&self) -> f64 {
        (self.corners[1].x - self.corners[0].x).abs() * 2.0
    }

    fn point_covers(&self, place: DVec2) -> bool {
        let (offset, radius) =
            (place - self.corners[0], DVec2::splat(self.point_size().min(512.0) / 2.0));
        offset.cmpge(-radius).all() && offset.cmplt(radius).all()
    }

    fn winding(&self) -> Winding {
        let [a, b, c] = self.corners;
        if (b - a).perp_dot(c - a) > 0.0 { Winding::Clockwise } else { Winding::CounterClockwise }
    }
}

/// What a draw does to an attachment.
#[derive(Clone, Copy)]
pub struct Writing {
    pub mask: [bool; 4],
    /// For colour, and for alpha.
    pub blend: Option<[Formula; 2]>,
}

impl Writing {
    pub const ALL: Self = Self { mask: [true; 4], blend: None };

    pub fn blend_state(&self) -> Option<Blend> {
        let [color, alpha] = self.blend?;
        Some(Blend::new(color.0, color.1, color.2).alpha(alpha.0, alpha.1, alpha.2))
    }

    fn apply(&self, source: DVec4, old: DVec4) -> DVec4 {
        let new = self.blend.map_or(source, |formulas| {
            let [rgb, alpha] = formulas.map(|formula| blend(formula, source, old));
            rgb.with_w(alpha.w)
        });
        DVec4::select(self.mask.into(), new, old)
    }
}

#[derive(Clone, Copy)]
pub struct StencilState {
    /// For front and back faces: the test, and the operations if it fails, if the depth test
    /// fails, and if both pass.
    pub faces: [(Compare, [StencilOperation; 3]); 2],
    pub reference: u8,
    pub read_mask: u8,
    pub write_mask: u8,
}

impl StencilState {
    /// OpenGL 4.6, section 17.3.3. Returns whether both tests passed.
    fn apply(&self, back: bool, near: bool, value: &mut u8) -> bool {
        let (compare, operations) = self.faces[usize::from(back)];
        let masked = |value: u8| f64::from(value & self.read_mask);
        let passed = passes(compare, masked(self.reference), masked(*value));
        let new = match operations[usize::from(passed) + usize::from(passed && near)] {
            StencilOperation::Keep => *value,
            StencilOperation::Zero => 0,
            StencilOperation::Replace => self.reference,
            StencilOperation::Invert => !*value,
            StencilOperation::IncrementClamp => value.saturating_add(1),
            StencilOperation::DecrementClamp => value.saturating_sub(1),
            StencilOperation::IncrementWrap => value.wrapping_add(1),
            StencilOperation::DecrementWrap => value.wrapping_sub(1),
            other => unreachable!("{other:?} has no model"),
        };
        *value = new & self.write_mask | *value & !self.write_mask;
        passed && near
    }
}

/// One draw.
#[derive(Clone)]
pub struct Layer {
    pub triangles: Vec<Triangle>,
    /// Draws each triangle as a point.
    pub points: bool,
    pub viewport: Area,
    pub scissor: Area,
    pub front_face: Winding,
    pub depth_test: Compare,
    pub depth_write: bool,
    pub stencil: Option<StencilState>,
    pub color: Writing,
    /// Whether it writes its primitives' numbers, and what it does with two channels of its colour.
    pub extras: Option<(bool, Writing)>,
    pub holes: bool,
    /// Has the shader write a depth that changes from pixel to pixel.
    pub ripples: bool,
    pub alpha_to_coverage: bool,
    pub sorted: bool,
}

impl Layer {
    pub fn new(size: UVec2, triangles: Vec<Triangle>) -> Self {
        Self {
            triangles,
            points: false,
            viewport: (IVec2::ZERO, size),
            scissor: (IVec2::ZERO, size),
            front_face: Winding::CounterClockwise,
            depth_test: Compare::Less,
            depth_write: true,
            stencil: None,
            color: Writing::ALL,
            extras: None,
            holes: false,
            ripples: false,
            alpha_to_coverage: false,
            sorted: false,
        }
    }

    /// Tests one sample against each primitive, and gives the number and depth of those that pass.
    /// The sample has this `rank` from 0 to 1 among those of its pixel.
    fn test(&self, (place, rank): (DVec2, f64), sample: &mut Sample) -> Vec<(usize, f64)> {
        let within = |(corner, size): Area| {
            let place = place - corner.as_dvec2();
            place.cmpge(DVec2::ZERO).all() && place.cmplt(size.as_dvec2()).all()
        };
        let (UVec2 { x, y }, mut passed) = (place.as_uvec2(), Vec::new());
        if (self.holes && is_hole(x, y)) || !within(self.viewport) || !within(self.scissor) {
            return passed;
        }
        let place = place - self.viewport.0.as_dvec2();
        for (number, triangle) in self.triangles.iter().enumerate() {
            let covers =
                if self.points { triangle.point_covers(place) } else { triangle.covers(place) };
            if !covers || (self.alpha_to_coverage && f64::from(triangle.color.w) < rank) {
                continue;
            }
            let ripple = if self.ripples { f64::from((x / 2 + y) & 3) / 8.0 - 0.25 } else { 0.0 };
            let depth = (triangle.depth + ripple).clamp(0.0, 1.0);
            let near = passes(self.depth_test, depth, sample.depth);
            let back = !self.points && triangle.winding() != self.front_face;
            if self.stencil.map_or(near, |stencil| stencil.apply(back, near, &mut sample.stencil)) {
                sample.depth = if self.depth_write && !self.sorted { depth } else { sample.depth };
                passed.push((number, depth));
            }
        }
        passed
    }

    fn write(&self, number: usize, sample: &mut Sample) {
        let source = self.triangles[number].color.as_dvec4();
        sample.color = self.color.apply(source, sample.color);
        if let Some((numbers, pair)) = self.extras {
            sample.number = if numbers { number as i32 } else { sample.number };
            sample.pair = pair.apply(source, sample.pair).with_z(0.0).with_w(1.0);
        }
    }
}

/// OpenGL 4.6, tables 17.1 and 17.2.
fn blend((first, equation, second): Formula, source: DVec4, destination: DVec4) -> DVec4 {
    let factor = |factor| match factor {
        BlendFactor::Zero => DVec4::ZERO,
        BlendFactor::One => DVec4::ONE,
        BlendFactor::Source => source,
        BlendFactor::OneMinusSource => 1.0 - source,
        BlendFactor::Destination => destination,
        BlendFactor::OneMinusDestination => 1.0 - destination,
        BlendFactor::SourceAlpha => DVec4::splat(source.w),
        BlendFactor::OneMinusSourceAlpha => DVec4::splat(1.0 - source.w),
        BlendFactor::DestinationAlpha => DVec4::splat(destination.w),
        BlendFactor::OneMinusDestinationAlpha => DVec4::splat(1.0 - destination.w),
        other => unreachable!("{other:?} has no model"),
    };
    match equation {
        BlendEquation::Add => source * factor(first) + destination * factor(second),
        BlendEquation::Subtract => source * factor(first) - destination * factor(second),
        BlendEquation::ReverseSubtract => destination * factor(second) - source * factor(first),
        BlendEquation::Min => source.min(destination),
        BlendEquation::Max => source.max(destination),
        other => unreachable!("{other:?} has no model"),
    }
}

/// What the attachments hold in one sample, or in one pixel.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub color: DVec4,
    pub number: i32,
    pub pair: DVec4,
    pub depth: f64,
    pub stencil: u8,
}

/// One picture.
#[derive(Clone)]
pub struct Frame {
    pub backdrop: Picture,
    pub depth: f64,
    pub stencil: u8,
    /// Whether greater depths are nearer.
    pub reversed: bool,
    pub antialiasing: Antialiasing,
    pub layers: Vec<Layer>,
    /// The layer with which a second pass begins.
    pub second_pass: Option<usize>,
}

impl Frame {
    pub const START: Sample = Sample {
        color: DVec4::ZERO,
        number: -1,
        pair: DVec4::new(0.5, 0.25, 0.0, 1.0),
        depth: 1.0,
        stencil: 0,
    };

    /// The layers of each pass.
    pub fn passes(&self) -> Vec<std::ops::Range<usize>> {
        let end = self.layers.len();
        self.second_pass
            .map_or(std::iter::once(0..end).collect(), |second| vec![0..second, second..end])
    }

    /// Each pixel, with its colours' mean and otherwise its first sample; and for each layer, how
    /// many samples passed.
    pub fn expected(&self) -> (Vec<Sample>, Vec<u64>) {
        let (places, mut counts) = (sample_places(self.antialiasing), vec![0; self.layers.len()]);
        let pixel = |(centre, backdrop): (DVec2, &Vec4)| {
            let (color, depth, stencil) = (backdrop.as_dvec4(), self.depth, self.stencil);
            let mut samples = vec![Sample { color, depth, stencil, ..Self::START }; places.len()];
            for (number, sample) in samples.iter_mut().enumerate() {
                let rank = (number as f64 + 0.5) / places.len() as f64;
                for layers in self.passes() {
                    let (place, counts) =
                        (centre.floor() + places[number], &mut counts[layers.clone()]);
                    self.draw(&self.layers[layers], (place, rank), sample, counts);
                }
            }
            let mean = |of: fn(&Sample) -> DVec4| {
                samples.iter().map(of).sum::<DVec4>() / places.len() as f64
            };
            Sample { color: mean(|it| it.color), pair: mean(|it| it.pair), ..samples[0] }
        };
        (centres(self.backdrop.size).zip(&self.backdrop.pixels).map(pixel).collect(), counts)
    }

    fn draw(&self, layers: &[Layer], place: (DVec2, f64), sample: &mut Sample, counts: &mut [u64]) {
        for sorted in [false, true] {
            let mut fragments = Vec::new();
            for (layer, count) in layers.iter().zip(&mut *counts).filter(|it| it.0.sorted == sorted)
            {
                let passed = layer.test(place, sample);
                *count += passed.len() as u64;
                fragments.extend(passed.into_iter().map(|(number, depth)| (layer, number, depth)));
            }
            if sorted {
                let nearness = |depth: f64| if self.reversed { depth } else { 1.0 - depth };
                fragments.sort_by(|a, b| nearness(a.2).total_cmp(&nearness(b.2)));
            }
            fragments.into_iter().for_each(|(layer, number, _)| layer.write(number, sample));
        }
    }
}
