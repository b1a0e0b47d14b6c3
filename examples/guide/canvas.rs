//! Flat shapes in pixel coordinates, drawn by the pipeline.

use std::f32::consts::TAU;

use rastile::color::linear_from_srgb8;
use rastile::glam::{self, UVec2, vec2};
use rastile::math::{Simd, Vec4};
use rastile::pipeline::{Antialiasing, Blend, Compare, Draw, Pass, Pipeline};
use rastile::shader::{Flat, Fragment, Shader, Vertex};
use rastile::{Result, Target};

pub type Color = glam::Vec4;
type Point = glam::Vec2;

/// A colour as it is typed, such as `0xff8000`.
pub fn rgb(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes();
    linear_from_srgb8([red, green, blue]).extend(1.0)
}

/// Triangles of one colour each, later ones over earlier ones.
pub struct Canvas {
    size: UVec2,
    corners: Vec<Point>,
    colors: Vec<Color>,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height), corners: Vec::new(), colors: Vec::new() }
    }

    /// Fills a convex polygon.
    pub fn polygon(&mut self, corners: &[Point], color: Color) {
        for pair in corners[1..].windows(2) {
            self.corners.extend([corners[0], pair[0], pair[1]]);
            self.colors.extend([color; 3]);
        }
    }

    pub fn rectangle(&mut self, corner: Point, size: Point, color: Color) {
        let steps = [Point::ZERO, Point::X, Point::ONE, Point::Y];
        self.polygon(&steps.map(|step| corner + step * size), color);
    }

    pub fn line(&mut self, from: Point, to: Point, width: f32, color: Color) {
        let side = (to - from).normalize().perp() * width / 2.0;
        self.polygon(&[from - side, to - side, to + side, from + side], color);
    }

    pub fn outline(&mut self, corners: &[Point], width: f32, color: Color) {
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(from, to, width, color);
        }
    }

    pub fn dot(&mut self, centre: Point, radius: f32, color: Color) {
        let rim: [Point; 16] = std::array::from_fn(|n| Point::from_angle(n as f32 * TAU / 16.0));
        self.polygon(&rim.map(|direction| centre + direction * radius), color);
    }

    /// Lines this far apart over a rectangle at the top left.
    pub fn grid(&mut self, size: Point, step: f32, width: f32, color: Color) {
        for at in (0..=(size.max_element() / step) as u32).map(|number| number as f32 * step) {
            let middle = at + width % 2.0 / 2.0;
            if at <= size.x {
                self.line(vec2(middle, 0.0), vec2(middle, size.y), width, color);
            }
            if at <= size.y {
                self.line(vec2(0.0, middle), vec2(size.x, middle), width, color);
            }
        }
    }

    /// Draws it over white.
    pub fn render(&self, pipeline: &mut Pipeline, antialiasing: Antialiasing) -> Result<Target> {
        let draw = Draw::new(self, self.corners.len()).depth_test(Compare::Always);
        let pass = Pass::new().clear_color(Color::ONE).antialiasing(antialiasing);
        let mut target = Target::new(self.size.x, self.size.y)?;
        pipeline.render(&mut target, &pass, &[draw.blend(Blend::ALPHA)])?;
        Ok(target)
    }

    /// Fills the top left with the pixels that `small` gets, each this many times as large.
    pub fn magnify(&mut self, small: &Target, zoom: f32) {
        for (x, y, pixel) in small.to_float_image().enumerate_pixels() {
            self.rectangle(vec2(x as f32, y as f32) * zoom, Point::splat(zoom), pixel.0.into());
        }
    }
}

impl Shader for Canvas {
    type Varyings<S: Simd> = Flat<Vec4<S>>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Flat<Vec4<S>>) {
        let device = (vertex.read(&self.corners) / self.size.as_vec2() - 0.5) * vec2(2.0, -2.0);
        (device.extend(0.0).extend(1.0), Flat(vertex.read(&self.colors)))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        fragment.varyings().0
    }
}
