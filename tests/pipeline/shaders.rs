//! The few shaders that all tests share, since each type is compiled for every SIMD level.

use rastile::glam::{self, UVec2};
use rastile::math::{F32, Mask, Simd, Vec2, Vec4};
use rastile::pipeline::{Draw, Pass};
use rastile::shader::{Attribute, Fragment, ScreenShader, Shader, Vertex};
use rastile::texture::{Sampler, Texture};
use rastile::{Format, Target};

/// What a [`Probe`] writes as its colour.
#[derive(Clone, Copy, Default)]
pub enum Show<'a> {
    #[default]
    Color,
    Ddx,
    Ddy,
    Position,
    /// 1 for a front face, -1 for a back face.
    Facing,
    /// The texture at the colour's first two components.
    Texture(&'a Texture, Sampler),
    PanicInVertex,
    PanicInFragment,
}

/// Takes clip positions and colours as they are given.
#[derive(Clone, Default)]
pub struct Probe<'a> {
    pub positions: Vec<glam::Vec4>,
    pub colors: Vec<glam::Vec4>,
    /// Added to the positions of each instance.
    pub offsets: Vec<glam::Vec4>,
    pub show: Show<'a>,
    /// Discards the pixels for which [`is_hole`] holds.
    pub holes: bool,
}

pub fn is_hole(x: u32, y: u32) -> bool {
    (x + 2 * y) & 3 == 0
}

impl Probe<'_> {
    pub fn new(positions: impl Into<Vec<glam::Vec4>>, colors: impl Into<Vec<glam::Vec4>>) -> Self {
        Self { positions: positions.into(), colors: colors.into(), ..Self::default() }
    }

    pub fn plain(positions: impl Into<Vec<glam::Vec4>>, color: glam::Vec4) -> Self {
        let positions = positions.into();
        Self::new(&positions[..], vec![color; positions.len()])
    }

    /// One triangle over the whole view.
    pub fn everywhere(depth: f32, color: glam::Vec4) -> Self {
        let corners = [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)];
        Self::plain(corners.map(|(x, y)| glam::vec4(x, y, depth, 1.0)), color)
    }

    pub fn draw(&self) -> Draw<'_> {
        Draw::new(self, self.positions.len())
    }
}

impl Shader for Probe<'_> {
    type Varyings<S: Simd> = Vec4<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Vec4<S>) {
        assert!(!matches!(self.show, Show::PanicInVertex), "a vertex");
        let position = vertex.read(&self.positions) + vertex.read_instance(&self.offsets);
        (position, vertex.read(&self.colors))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        match self.show {
            Show::Color | Show::PanicInVertex => fragment.varyings(),
            Show::Ddx => fragment.ddx(),
            Show::Ddy => fragment.ddy(),
            Show::Position => fragment.position(),
            Show::Facing => Vec4::splat(F32::splat(1.0).if_else(fragment.front_facing(), -1.0)),
            Show::Texture(texture, sampler) => texture.sample(&sampler, fragment.coords(Vec4::xy)),
            Show::PanicInFragment => panic!("a fragment"),
        }
    }

    fn discards(&self) -> bool {
        self.holes
    }

    #[inline(always)]
    fn keep<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Mask<S> {
        let pixel = fragment.position();
        ((pixel.x.to_i32() + pixel.y.to_i32() * 2) & 3).gt(0)
    }
}

/// A colour for each pixel, row by row.
#[derive(Clone)]
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<glam::Vec4>,
}

impl Picture {
    pub fn from_fn(size: UVec2, color: impl FnMut(glam::DVec2) -> glam::Vec4) -> Self {
        Self { size, pixels: crate::centres(size).map(color).collect() }
    }

    pub fn noise(rng: &mut fastrand::Rng, size: UVec2) -> Self {
        Self::from_fn(size, |_| crate::any_color(rng))
    }

    pub fn to_target(&self, format: Format) -> Target {
        let mut target = crate::target(self.size, format);
        crate::pipeline(1).render(&mut target, &Pass::new().backdrop(self), &[]).unwrap();
        target
    }
}

impl ScreenShader for Picture {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        Attribute::gather(&self.pixels, pixel.y.to_i32() * self.size.x as i32 + pixel.x.to_i32())
    }
}
