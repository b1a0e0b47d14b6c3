//! The node hierarchy and what hangs from it.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::Mesh;

/// Nodes that the default scene does not show stay, since they may be joints, but carry nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub name: String,
    /// Always earlier in `Scene::nodes` than the node itself.
    pub parent: Option<usize>,
    pub transform: Transform,
    /// Hides its geometry and light, and those of all below it, until an animation shows them.
    pub is_hidden: bool,
    pub mesh: Mesh,
    /// If there are any, the mesh is drawn once for each, inside the node's own transform.
    pub copies: Vec<DAffine3>,
    pub skin: Option<usize>,
    pub morph_weights: Vec<f32>,
    pub light: Option<Light>,
    pub camera: Option<Viewpoint>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Transform {
    Matrix(DAffine3),
    Parts { translation: DVec3, rotation: DQuat, scale: DVec3 },
}

impl Default for Transform {
    fn default() -> Self {
        Self::Matrix(DAffine3::IDENTITY)
    }
}

impl Transform {
    /// Turns a matrix into the parts that an animation can move. Any shear is lost.
    pub fn decompose(&mut self) {
        if let Self::Matrix(matrix) = *self {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            *self = Self::Parts { translation, rotation: unit_quaternion(rotation), scale };
        }
    }

    pub fn matrix(&self) -> DAffine3 {
        match *self {
            Self::Matrix(matrix) => matrix,
            Self::Parts { translation, rotation, scale } => {
                DAffine3::from_scale_rotation_translation(scale, rotation, translation)
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, DAffine3)>,
}

/// A punctual light. On a node it is in the node's coordinates, in a pose in the world's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Light {
    pub kind: LightKind,
    /// Colour times intensity: lux for a directional light, otherwise candela.
    pub intensity: Vec3,
    /// Infinite if the file gives none.
    pub range: f32,
    pub position: DVec3,
    /// The way the light travels, of unit length.
    pub direction: DVec3,
}

impl Light {
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self {
            position: transform.transform_point3(self.position),
            direction: transform.transform_vector3(self.direction).normalize_or(self.direction),
            ..*self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LightKind {
    Directional,
    Point,
    /// Angles from the axis, in radians.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// A camera stored in a model file, for [`Camera::from_viewpoint`](crate::camera::Camera::from_viewpoint).
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    pub(crate) name: String,
    pub(crate) eye: DVec3,
    /// The way that it looks, of unit length.
    pub(crate) forward: DVec3,
    /// The top of its picture: of unit length, and at right angles to `forward`.
    pub(crate) up: DVec3,
    pub(crate) lens: Lens,
    /// The distances to the near and far planes, if the file gives them. The far may be infinite.
    pub(crate) clip: Option<[f64; 2]>,
}

impl Viewpoint {
    /// The camera's name, or else its node's. It may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The vertical extent of a view: an angle in radians, or a height in model units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lens {
    Perspective { fov: f64 },
    Orthographic { height: f64 },
}

/// A quaternion of zero length stands for no rotation.
pub(crate) fn unit_quaternion(rotation: DQuat) -> DQuat {
    glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
