//! The world as the clip plane leaves it. Every pass then draws that, so shadows, edges and ground
//! truth follow the cut with no code of their own.

use super::{ClipPlane, Request};
use crate::Result;
use crate::color::linear_from_srgb8;
use crate::pool::Pool;
use crate::scene::Material;
use crate::shading::PreparedMaterial;
use crate::world::World;

/// It is kept until an object or the plane changes.
#[derive(Default)]
pub(super) struct Section {
    /// The revision of the whole world, the plane, and the colour of any caps.
    made_from: Option<(u64, ClipPlane, Option<[u8; 3]>)>,
    world: World,
}

impl Section {
    /// The request with its world cut, if its settings say so.
    pub fn of<'a>(&'a mut self, request: &Request<'a>, pool: &Pool) -> Result<Request<'a>> {
        let Request { world, settings, .. } = *request;
        let Some(plane) = settings.clip else {
            *self = Self::default();
            return Ok(*request);
        };
        let cap_color = settings.caps.then_some(settings.cap_color);
        let wanted = Some((world.revision(), plane, cap_color));
        if self.made_from != wanted {
            let plane = plane.equation(&world.rest_bounds());
            let cap = cap_color.map(|color| {
                let plastic = Material::plastic(linear_from_srgb8(color).extend(1.0));
                PreparedMaterial::new(Material { roughness: 0.9, ..plastic }, Vec::new()).into()
            });
            self.world = world.with_models(pool, |model, to_world| {
                Ok(model.cut(glam::DMat4::from(*to_world).transpose() * plane, cap.as_ref(), pool))
            })?;
            self.made_from = wanted;
        }
        self.world.copy_ids_and_lights(world);
        Ok(Request { world: &self.world, ..*request })
    }
}
