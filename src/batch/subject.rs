//! What is drawn: one model, or several as one scene.

use super::views::moment_in;
use super::{Selector, Views};
use crate::Result;
use crate::color::linear_from_srgb8;
use crate::pool::Pool;
use crate::scene::{Moment, Scene};
use crate::world::{Model, World};

/// Changes to the material of whatever has none of its own, such as an STL file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DefaultMaterial {
    /// The base colour in sRGB. It multiplies any vertex colours.
    pub color: Option<[u8; 3]>,
    /// From 0 for plastic to 1 for metal.
    pub metallic: Option<f32>,
    /// From 0 for a mirror to 1 for matte.
    pub roughness: Option<f32>,
}

impl DefaultMaterial {
    /// Changes a scene's stand-in materials, and no others.
    pub(crate) fn apply(&self, scene: &mut Scene) {
        for material in scene.materials.iter_mut().filter(|material| material.is_stand_in) {
            if let Some(color) = self.color {
                material.base_color = linear_from_srgb8(color).extend(material.base_color.w);
            }
            material.metallic = self.metallic.unwrap_or(material.metallic);
            material.roughness = self.roughness.unwrap_or(material.roughness);
        }
    }
}

/// Models in one world, each in its own coordinates. They are its objects 1, 2, 3 and so on.
pub(super) struct Subject {
    world: World,
    /// The animation that each object plays.
    animations: Vec<Option<usize>>,
    moment: Option<Moment>,
}

impl Subject {
    pub fn new(
        scenes: Vec<Scene>,
        views: &Views,
        variant: Option<&Selector>,
        pool: &Pool,
    ) -> Result<Self> {
        let animations = views.animations(&Vec::from_iter(&scenes))?;
        let variants = Selector::variants_of(variant, &scenes)?;
        let mut world = World::new();
        for (scene, variant) in scenes.into_iter().zip(variants) {
            let mut model = Model::new(scene, pool)?;
            model.set_variant(variant)?;
            world.add(model);
        }
        Ok(Self { world, animations, moment: None })
    }

    /// The world at a view's moment. While that stays the same, the renderer keeps its shadows.
    pub fn at(&mut self, moment: Option<Moment>, pool: &Pool) -> Result<&World> {
        if moment != self.moment {
            let objects = Vec::from_iter(self.world.objects());
            for (object, &animation) in objects.into_iter().zip(&self.animations) {
                self.world.model_mut(object)?.set_time(moment_in(animation, moment), pool)?;
            }
            self.moment = moment;
        }
        Ok(&self.world)
    }
}
