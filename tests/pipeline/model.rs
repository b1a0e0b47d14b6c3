//! A GPU in slow motion: one triangle after another, sample by sample, in exact arithmetic.
//!
//! Its triangles have one colour and one depth, and corners on sixteenths of a pixel, which
//! snapping leaves where they are. Every sample therefore has just one right answer.

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, IVec2, UVec2, Vec4, dvec2};
use rastile::pipeline::{
    Antialiasing, Blend, BlendEquation, BlendFactor, Compare, Draw, Pass, Pipeline, Rect,
};
use rastile::{Format, Target};

use crate::shaders::{Picture, Probe, is_hole};
use crate::{any_color, anywhere, assert_near, at, centres, colors, passes, target};

/// Vulkan's standard sample positions, from the pixel's top left corner.
const FOUR_SAMPLES: [DVec2; 4] =
    [dvec2(0.375, 0.125), dvec2(0.875, 0.375), dvec2(0.125, 0.625), dvec2(0.625, 0.875)];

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
}

/// One draw.
#[derive(Clone)]
pub struct Layer {
    pub triangles: Vec<Triangle>,
    pub viewport: Area,
    pub scissor: Area,
    pub depth_test: Compare,
    pub depth_write: bool,
    pub color_mask: [bool; 4],
    /// For colour, and for alpha.
    pub blend: Option<[Formula; 2]>,
    pub holes: bool,
}

impl Layer {
    pub fn new(size: UVec2, triangles: Vec<Triangle>) -> Self {
        Self {
            triangles,
            viewport: (IVec2::ZERO, size),
            scissor: (IVec2::ZERO, size),
            depth_test: Compare::Less,
            depth_write: true,
            color_mask: [true; 4],
            blend: None,
            holes: false,
        }
    }

    fn probe(&self) -> Probe<'static> {
        let corners = self.triangles.iter().flat_map(|triangle| {
            triangle
                .corners
                .map(|place| (at(self.viewport.1, place, triangle.depth), triangle.color))
        });
        let (positions, colors) = corners.unzip();
        Probe { positions, colors, holes: self.holes, ..Probe::default() }
    }

    fn draw<'a>(&self, probe: &'a Probe) -> Draw<'a> {
        let rect = |(corner, size): Area| Rect::new(corner.x, corner.y, size.x, size.y);
        let draw = probe.draw().viewport(rect(self.viewport)).scissor(rect(self.scissor));
        let draw = draw.depth_test(self.depth_test).depth_write(self.depth_write);
        let draw = draw.color_mask(self.color_mask);
        self.blend.map_or(draw, |[color, alpha]| {
            draw.blend(Blend::new(color.0, color.1, color.2).alpha(alpha.0, alpha.1, alpha.2))
        })
    }

    /// The colour and depth of one sample after this layer.
    fn paint(&self, place: DVec2, (mut color, mut depth): (DVec4, f64)) -> (DVec4, f64) {
        let within = |(corner, size): Area| {
            let place = place - corner.as_dvec2();
            place.cmpge(DVec2::ZERO).all() && place.cmplt(size.as_dvec2()).all()
        };
        let hole = self.holes && is_hole(place.x as u32, place.y as u32);
        if hole || !within(self.viewport) || !within(self.scissor) {
            return (color, depth);
        }
        for triangle in &self.triangles {
            if triangle.covers(place - self.viewport.0.as_dvec2())
                && passes(self.depth_test, triangle.depth, depth)
            {
                let source = triangle.color.as_dvec4();
                let new = self.blend.map_or(source, |formulas| {
                    let [rgb, alpha] = formulas.map(|formula| blend(formula, source, color));
                    rgb.with_w(alpha.w)
                });
                color = DVec4::select(self.color_mask.into(), new, color);
                depth = if self.depth_write { triangle.depth } else { depth };
            }
        }
        (color, depth)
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

/// One pass.
#[derive(Clone)]
pub struct Frame {
    pub backdrop: Picture,
    pub depth: f64,
    pub antialiasing: Antialiasing,
    pub layers: Vec<Layer>,
}

impl Frame {
    pub fn pass(&self) -> Pass<'_> {
        let pass = Pass::new().backdrop(&self.backdrop).clear_depth(self.depth as f32);
        pass.antialiasing(self.antialiasing)
    }

    /// Calls `with` on the layers as draws.
    pub fn with_draws<R>(&self, with: impl FnOnce(&[Draw]) -> R) -> R {
        let probes: Vec<Probe> = self.layers.iter().map(Layer::probe).collect();
        let draws = self.layers.iter().zip(&probes).map(|(layer, probe)| layer.draw(probe));
        with(&draws.collect::<Vec<_>>())
    }

    pub fn render(&self, pipeline: &mut Pipeline, format: Format) -> Target {
        let mut target = target(self.backdrop.size, format);
        self.with_draws(|draws| pipeline.render(&mut target, &self.pass(), draws)).unwrap();
        target
    }

    /// Each pixel's mean colour, and the depth of its first sample.
    pub fn expected(&self) -> impl Iterator<Item = (DVec4, f64)> {
        let multisampled = self.antialiasing == Antialiasing::Msaa4;
        let offsets = if multisampled { &FOUR_SAMPLES[..] } else { &[const { dvec2(0.5, 0.5) }] };
        centres(self.backdrop.size).zip(&self.backdrop.pixels).map(move |(centre, backdrop)| {
            let samples = offsets.iter().map(|offset| {
                let (place, start) = (centre.floor() + offset, (backdrop.as_dvec4(), self.depth));
                self.layers.iter().fold(start, |sample, layer| layer.paint(place, sample))
            });
            let (colors, depths): (Vec<DVec4>, Vec<f64>) = samples.unzip();
            (colors.iter().sum::<DVec4>() / colors.len() as f64, depths[0])
        })
    }

    #[track_caller]
    pub fn check(&self, pipeline: &mut Pipeline, case: impl std::fmt::Debug) {
        let target = self.render(pipeline, Format::Float);
        let found = colors(&target).into_iter().zip(target.depths().unwrap());
        for (pixel, ((color, &depth), expected)) in found.zip(self.expected()).enumerate() {
            let case = (&case, self.antialiasing, self.backdrop.size, pixel);
            assert_near(color, expected.0, 1e-5 * (1.0 + color.abs().max_element()), case);
            assert_eq!(f64::from(depth), expected.1, "{case:?}");
        }
    }
}
