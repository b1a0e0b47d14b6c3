//! What the panel's controls hold, and the renderer's settings that follow from it.

use std::f32::consts::PI;
use std::path::PathBuf;

use glam::Vec3;

use super::Viewer;
use crate::batch::DefaultMaterial;
use crate::camera::Direction;
use crate::renderer::{Light, Settings};
use crate::scene::Bounds;

/// A light's colour and strength, which the panel changes separately.
#[derive(Clone, Copy)]
pub(super) struct Glow {
    /// In linear light, with 1 in its brightest channel.
    pub color: [f32; 3],
    /// 1 lights a white surface fully.
    pub strength: f32,
}

impl Glow {
    pub fn of(light: Vec3) -> Self {
        let strength = light.max_element();
        Self { color: if strength > 0.0 { light / strength } else { Vec3::ONE }.into(), strength }
    }

    pub fn light(&self) -> Vec3 {
        Vec3::from(self.color) * self.strength
    }
}

/// A point light that is placed by angles, so that it suits a model of any size.
pub(super) struct Lamp {
    pub is_on: bool,
    pub glow: Glow,
    pub direction: Direction,
}

pub(super) struct Look {
    /// The renderer's settings, without the lamp.
    pub settings: Settings,
    pub lamp: Lamp,
    /// For models that have none. It is ahead of what is shown while a slider is being dragged.
    pub material: DefaultMaterial,
    /// Where the settings' background image came from.
    pub background_file: Option<PathBuf>,
    /// Whether a picture at rest is drawn again, at the best quality.
    pub refines: bool,
}

impl Look {
    pub fn new(options: &Viewer) -> Self {
        let lamp = Lamp {
            is_on: false,
            glow: Glow { color: [1.0, 0.8, 0.6], strength: 1.0 },
            direction: Direction::new((-30f64).to_radians(), 35f64.to_radians()),
        };
        let Viewer { settings, material, background_file, refines, .. } = options.clone();
        Self { settings, lamp, material, background_file, refines }
    }

    /// The settings for a model that fills `bounds`.
    pub fn settings_for(&self, bounds: Bounds) -> Settings {
        let mut settings = self.settings.clone();
        if self.lamp.is_on && !bounds.is_empty() {
            let distance = 0.75 * bounds.size().length();
            let position = bounds.center() + self.lamp.direction.to_eye() * distance;
            let candela = self.lamp.glow.light() * PI * (distance * distance) as f32;
            settings.lights.push(Light::point(position, candela));
            settings.light_markers = true;
        }
        settings
    }
}
