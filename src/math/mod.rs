//! The vocabulary of GLSL for sixteen pixels or vertices at once.
//!
//! Operators and arguments accept the narrower types as well: a [`Vec3`] can be multiplied by
//! another, by an [`F32`], by an `f32` or by a `glam::Vec3`. A `glam` matrix times a wide vector
//! transforms every lane. No function here uses the platform's maths library, so results are the
//! same everywhere.

mod functions;
mod matrix;
#[cfg(test)]
mod tests;
mod vector;

pub use matrix::Transform;
pub use vector::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

pub use crate::simd::{F32, I32, Mask, Simd};
