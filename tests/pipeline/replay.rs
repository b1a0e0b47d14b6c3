//! Drawing a [`Frame`] of the model with the real pipeline.

use rastile::glam;
use rastile::math::{F32, Mask, Simd, Vec4};
use rastile::pipeline::{
    Attachment, ColorTarget, Draw, Pass, Pipeline, Rect, Stencil, StencilFace, Topology,
};
use rastile::shader::{Flat, Fragment, FragmentOutputs, Shader, Vertex};
use rastile::{Format, Target};

use crate::model::{Area, Frame, Layer, Writing, sample_places};
use crate::{assert_near, at, colors, target};

/// A layer's vertices and targets.
pub struct Replay<'a> {
    layer: &'a Layer,
    positions: Vec<glam::Vec4>,
    colors: Vec<glam::Vec4>,
    /// Each vertex's depth, and its size as a point.
    numbers: Vec<glam::Vec2>,
    targets: Vec<ColorTarget>,
}

impl<'a> Replay<'a> {
    fn new(layer: &'a Layer) -> Self {
        let (mut positions, mut colors, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for triangle in &layer.triangles {
            for corner in 0..if layer.points { 1 } else { 3 } {
                positions.push(at(layer.viewport.1, triangle.corners[corner], triangle.depth));
                colors.push(if corner == 0 { triangle.color } else { glam::Vec4::NAN });
                numbers.push(glam::dvec2(triangle.depth, triangle.point_size()).as_vec2());
            }
        }
        let target = |writing: Writing| {
            writing
                .blend_state()
                .map_or(ColorTarget::REPLACE, ColorTarget::blend)
                .write_mask(writing.mask)
        };
        let targets = layer.extras.map_or(Vec::new(), |(numbers, pair)| {
            vec![target(layer.color), ColorTarget::REPLACE.write_mask([numbers; 4]), target(pair)]
        });
        Self { layer, positions, colors, numbers, targets }
    }

    fn draw(&self) -> Draw<'_> {
        let layer = self.layer;
        let rect = |(corner, size): Area| Rect::new(corner.x, corner.y, size.x, size.y);
        let mut draw = Draw::new(self, self.positions.len())
            .topology(if layer.points { Topology::Points } else { Topology::Triangles })
            .viewport(rect(layer.viewport))
            .scissor(rect(layer.scissor))
            .front_face(layer.front_face)
            .depth_test(layer.depth_test)
            .depth_write(layer.depth_write)
            .alpha_to_coverage(layer.alpha_to_coverage)
            .sort_by_depth(layer.sorted);
        if let Some(state) = layer.stencil {
            let [front, back] = state.faces.map(|(compare, [fail, depth_fail, pass])| {
                StencilFace::new(compare).fail_op(fail).depth_fail_op(depth_fail).pass_op(pass)
            });
            let stencil = Stencil::new(front, state.reference).back(back);
            draw = draw.stencil(stencil.read_mask(state.read_mask).write_mask(state.write_mask));
        }
        if layer.extras.is_some() {
            return draw.targets(&self.targets);
        }
        draw = draw.color_mask(layer.color.mask);
        layer.color.blend_state().map_or(draw, |blend| draw.blend(blend))
    }
}

impl Shader for Replay<'_> {
    type Varyings<S: Simd> = (Flat<Vec4<S>>, Flat<F32<S>>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let varyings = (Flat(vertex.read(&self.colors)), Flat(vertex.read(&self.numbers).x));
        (vertex.read(&self.positions), varyings)
    }

    #[inline(always)]
    fn point_size<S: Simd>(&self, vertex: Vertex<S>) -> Option<F32<S>> {
        Some(vertex.read(&self.numbers).y)
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        fragment.varyings().0.0
    }

    #[inline(always)]
    fn outputs<S: Simd>(&self, fragment: &Fragment<S, Self>, outputs: &mut FragmentOutputs) {
        outputs.set(1, fragment.primitive_index());
        outputs.set(2, self.fragment(fragment));
    }

    fn discards(&self) -> bool {
        self.layer.holes
    }

    #[inline(always)]
    fn keep<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Mask<S> {
        let pixel = fragment.position();
        ((pixel.x.to_i32() + pixel.y.to_i32() * 2) & 3).gt(0)
    }

    fn writes_depth(&self) -> bool {
        self.layer.ripples
    }

    #[inline(always)]
    fn depth<S: Simd>(&self, fragment: &Fragment<S, Self>) -> F32<S> {
        let pixel = fragment.position();
        let ripple = ((pixel.x.to_i32() >> 1) + pixel.y.to_i32()) & 3;
        fragment.varyings().1.0 + ripple.to_f32() / 8.0 - 0.25
    }
}

impl Frame {
    pub fn pass(&self) -> Pass<'_> {
        let pass = Pass::new().backdrop(&self.backdrop).clear_depth(self.depth as f32);
        pass.clear_stencil(self.stencil).antialiasing(self.antialiasing)
    }

    /// Calls `with` on the layers as draws.
    pub fn with_draws<R>(&self, with: impl FnOnce(&[Draw]) -> R) -> R {
        let replays: Vec<Replay> = self.layers.iter().map(Replay::new).collect();
        with(&replays.iter().map(Replay::draw).collect::<Vec<_>>())
    }

    /// The colours, then the numbers and the pairs if any layer has them; and each layer's count.
    pub fn render_all(&self, pipeline: &mut Pipeline, format: Format) -> (Vec<Target>, Vec<u64>) {
        let (size, samples) = (self.backdrop.size, sample_places(self.antialiasing).len() as u32);
        let mut targets = vec![target(size, format).with_stencil()];
        if self.layers.iter().any(|layer| layer.extras.is_some()) {
            let new = |format| Target::with_format(size.x, size.y, format).unwrap();
            targets.extend([Format::R32Sint, Format::Rg32Float].map(new));
        }
        if self.second_pass.is_some() && samples > 1 {
            targets = targets.into_iter().map(|it| it.with_samples(samples).unwrap()).collect();
        }
        let (mut counts, first) = (Vec::new(), self.pass().count_samples(true));
        let second = first.keep_color().keep_depth().keep_stencil();
        for (layers, (pass, clears)) in
            self.passes().into_iter().zip([(first, true), (second, false)])
        {
            let attachment = |(index, target)| match (index, Attachment::from(target)) {
                (1, numbers) if clears => numbers.clear_integer(Self::START.number),
                (2, pairs) if clears => pairs.clear(Self::START.pair.as_vec4()),
                (_, attachment) => attachment,
            };
            let mut attachments: Vec<_> = targets.iter_mut().enumerate().map(attachment).collect();
            self.with_draws(|draws| pipeline.render_to(&mut attachments, &pass, &draws[layers]))
                .unwrap();
            counts.extend((0..).map_while(|draw| pipeline.samples_passed(draw)));
        }
        (targets, counts)
    }

    pub fn render(&self, pipeline: &mut Pipeline, format: Format) -> Target {
        self.render_all(pipeline, format).0.swap_remove(0)
    }

    #[track_caller]
    pub fn check(&self, pipeline: &mut Pipeline, case: impl std::fmt::Debug) {
        let ((targets, counts), expected) =
            (self.render_all(pipeline, Format::Float), self.expected());
        let found: Vec<_> = targets.iter().map(colors).collect();
        let (depths, stencil) =
            (targets[0].depths().unwrap(), targets[0].stencil_values().unwrap());
        for (pixel, expected) in expected.0.into_iter().enumerate() {
            let case = (&case, self.antialiasing, self.backdrop.size, pixel);
            let number = glam::DVec4::new(expected.number.into(), 0.0, 0.0, 1.0);
            for (found, expected) in found.iter().zip([expected.color, number, expected.pair]) {
                assert_near(
                    found[pixel],
                    expected,
                    1e-5 * (1.0 + expected.abs().max_element()),
                    case,
                );
            }
            assert_eq!(f64::from(depths[pixel]), expected.depth, "{case:?}");
            assert_eq!(stencil[pixel], u32::from(expected.stencil), "{case:?}");
        }
        assert_eq!(counts, expected.1, "{case:?}");
    }
}
