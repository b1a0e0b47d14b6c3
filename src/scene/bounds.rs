//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3, Vec3};

/// An axis-aligned box. The default one is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: DVec3,
    /// The corner with the greatest coordinates.
    pub max: DVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Whether the box holds nothing. A box around a single point is not empty.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle of the box, or the origin if it is empty.
    pub fn center(&self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { self.min.midpoint(self.max) }
    }

    /// The lengths of the sides, all zero if the box is empty.
    pub fn size(&self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { self.max - self.min }
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub(crate) fn of_positions(positions: &[Vec3]) -> Self {
        let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (min, max) = positions.iter().fold(empty, |(min, max), &p| (min.min(p), max.max(p)));
        Self { min: min.as_dvec3(), max: max.as_dvec3() }
    }

    pub(crate) fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }

    /// The box around the transformed corners: loose unless the transform keeps the axes.
    pub(crate) fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        Self::around(self.corners().map(|corner| transform.transform_point3(corner)))
    }
}
