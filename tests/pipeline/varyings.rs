//! Each way of interpolating, and the coordinates of points.

use fastrand::Rng;
use rastile::glam::{self, DVec2, UVec2, dvec2, uvec2};
use rastile::math::{F32, I32, Simd, Vec2, Vec4, vec4};
use rastile::pipeline::{
    Antialiasing, Attachment, ColorTarget, Compare, Draw, Pass, PolygonMode, Stencil, StencilFace,
    StencilOperation, Topology,
};
use rastile::shader::{Center, Flat, Fragment, FragmentOutputs, Linear, Shader, Vertex};
use rastile::{Format, Target};

use crate::shaders::Probe;
use crate::{ALL_SAMPLINGS, anywhere, assert_near, at, between, centres, colors, pipeline};

const SIZE: UVec2 = uvec2(90, 70);
/// Makes the bits of a signalling NaN of a vertex's number, which no arithmetic would keep.
const NAN_BITS: i32 = 0x7f80_0100;

rastile::varyings! {
    struct Kinds<S> {
        number: Flat<I32<S>>,
        at_centroid: Linear<Vec2<S>>,
        at_center: Linear<Center<Vec2<S>>>,
        clip: Center<Vec4<S>>,
    }
}

/// Passes each vertex's place in pixels on in every way. Its sizes are for points.
struct Places(Vec<glam::Vec4>, Vec<f32>);

impl Shader for Places {
    type Varyings<S: Simd> = Kinds<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Kinds<S>) {
        let clip = vertex.read(&self.0);
        let (number, place) = (Flat(vertex.index() + NAN_BITS), in_pixels(clip));
        let (at_centroid, at_center) = (Linear(place), Linear(Center(place)));
        (clip, Kinds { number, at_centroid, at_center, clip: Center(clip) })
    }

    #[inline(always)]
    fn point_size<S: Simd>(&self, vertex: Vertex<S>) -> Option<F32<S>> {
        if self.1.is_empty() { None } else { Some(vertex.read(&self.1)) }
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let linear = fragment.field(Kinds::at_center).0.0;
        let projected = in_pixels(fragment.field(Kinds::clip).0);
        vec4(linear.x, linear.y, projected.x, projected.y)
    }

    #[inline(always)]
    fn outputs<S: Simd>(&self, fragment: &Fragment<S, Self>, outputs: &mut FragmentOutputs) {
        let [Linear(ddx), Linear(ddy)] = fragment.gradients(Kinds::at_centroid);
        let flat_change = fragment.gradients(Kinds::number)[0].0;
        outputs.set(1, vec4(ddx.x, ddx.y, ddy.x, ddy.y));
        outputs.set(2, fragment.field(Kinds::at_centroid).0 - fragment.position().xy());
        outputs.set(3, fragment.field(Kinds::number).0 - NAN_BITS + flat_change);
        outputs.set(4, fragment.primitive_index());
        outputs.set(5, fragment.point_coord());
    }
}

#[inline(always)]
fn in_pixels<S: Simd>(clip: Vec4<S>) -> Vec2<S> {
    (clip.xy() / clip.w * glam::vec2(0.5, -0.5) + 0.5) * SIZE.as_vec2()
}

/// For each pixel, the six outputs. A pixel that nothing reached has -1 in each.
fn outputs(draw: Draw, antialiasing: Antialiasing) -> Vec<[glam::DVec4; 6]> {
    use Format::{Float, R32Sint, Rg32Float};
    let mut targets = [Float, Float, Rg32Float, R32Sint, R32Sint, Rg32Float]
        .map(|format| Target::with_format(SIZE.x, SIZE.y, format).unwrap());
    let mut attachments =
        targets.each_mut().map(|it| Attachment::from(it).clear(glam::Vec4::NEG_ONE));
    let (pass, draw) =
        (Pass::new().antialiasing(antialiasing), draw.targets(&[ColorTarget::REPLACE; 6]));
    pipeline(2).render_to(&mut attachments, &pass, &[draw]).unwrap();
    let found = targets.each_ref().map(colors);
    (0..found[0].len()).map(|pixel| found.each_ref().map(|colors| colors[pixel])).collect()
}

/// A strip that covers the target with eight triangles, in steep perspective.
fn ribbon(rng: &mut Rng) -> Places {
    let corner = |number: i32| {
        let x = f64::from(number / 2) * 30.0 - 15.0 + between(rng, -5.0, 5.0);
        at(SIZE, dvec2(x, f64::from(number % 2) * 90.0 - 10.0), 0.5) * between(rng, 0.2, 5.0) as f32
    };
    Places((0..10).map(corner).collect(), Vec::new())
}

#[test]
fn linear_and_centred_varyings_give_the_place_where_they_are_taken() {
    let shader = ribbon(&mut Rng::with_seed(1));
    for antialiasing in ALL_SAMPLINGS {
        let found = outputs(Draw::new(&shader, 10).topology(Topology::TriangleStrip), antialiasing);
        for (centre, [places, steps, from_centroid, ..]) in centres(SIZE).zip(found) {
            let case = (antialiasing, centre);
            assert_near(places, glam::DVec4::from((centre, centre)), 2e-3, case);
            assert_near(steps, glam::dvec4(1.0, 0.0, 0.0, 1.0), 1e-3, case);
            assert_near(from_centroid, glam::DVec4::W, 0.02, case);
        }
    }
}

#[test]
fn a_flat_varying_has_the_bits_of_the_first_vertex() {
    let shader = ribbon(&mut Rng::with_seed(2));
    for (topology, step, first) in [
        (Topology::Triangles, 3.0, 0.0),
        (Topology::TriangleStrip, 1.0, 0.0),
        (Topology::TriangleFan, 1.0, 1.0),
        (Topology::Lines, 2.0, 0.0),
        (Topology::LineStrip, 1.0, 0.0),
    ] {
        let found = outputs(Draw::new(&shader, 10).topology(topology), Antialiasing::None);
        let drawn: Vec<_> = found.iter().filter(|pixel| pixel[4].x >= 0.0).collect();
        assert!(drawn.iter().any(|pixel| pixel[4].x == 1.0), "{topology:?}");
        assert!(drawn.iter().all(|pixel| pixel[3].x == pixel[4].x * step + first), "{topology:?}");
    }
}

#[test]
fn a_point_has_its_own_size_and_coordinates() {
    let rng = &mut Rng::with_seed(3);
    for size in [0.0, -3.0, f32::NAN, 1.0, 6.5, 47.0, 150.0, 9000.0] {
        let side = f64::from(if size > 0.0 { size.min(512.0) } else { 0.0 });
        let middle = (anywhere(rng, SIZE, side / 3.0) * 16.0).round() / 16.0;
        let own = Places(vec![at(SIZE, middle, 0.5) * 4.0], vec![size]);
        let plain = Places(own.0.clone(), Vec::new());
        for draw in [Draw::new(&own, 1), Draw::new(&plain, 1).point_size(side as f32)] {
            let found = outputs(draw.topology(Topology::Points), Antialiasing::None);
            for (centre, pixel) in centres(SIZE).zip(found) {
                let place = (centre - middle) / side + 0.5;
                let inside = place.cmpge(DVec2::ZERO).all() && place.cmplt(DVec2::ONE).all();
                let expected = if inside { place } else { DVec2::NEG_ONE };
                assert_near(pixel[5], expected.extend(0.0).extend(1.0), 1e-4, (size, centre));
            }
        }
    }
}

#[test]
fn outlines_have_their_triangles_face_for_the_stencil_and_lines_show_their_front() {
    let corners = [dvec2(10.0, 10.0), dvec2(70.0, 20.0), dvec2(30.0, 60.0)];
    let clockwise = Probe::plain(corners.map(|place| at(SIZE, place, 0.5)), glam::Vec4::ONE);
    let face = |operation| StencilFace::new(Compare::Always).pass_op(operation);
    let stencil =
        Stencil::new(face(StencilOperation::Replace), 7).back(face(StencilOperation::Zero));
    let draw = clockwise.draw().stencil(stencil).line_width(3.0).point_size(3.0);
    for (draw, written) in [
        (draw.polygon_mode(PolygonMode::Line), 0),
        (draw.polygon_mode(PolygonMode::Point), 0),
        (draw.polygon_mode(PolygonMode::Line).indices(&[0, 2, 1]), 7),
        (draw.topology(Topology::LineStrip), 7),
    ] {
        let mut target = Target::new(SIZE.x, SIZE.y).unwrap().with_stencil();
        pipeline(1).render(&mut target, &Pass::new().clear_stencil(1), &[draw]).unwrap();
        let values: std::collections::BTreeSet<_> =
            target.stencil_values().unwrap().iter().collect();
        assert_eq!(values, [&1, &written].into(), "{draw:?}");
    }
}
