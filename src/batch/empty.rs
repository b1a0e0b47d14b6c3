//! Why a picture shows nothing of its model.

use glam::{DVec2, DVec3};

use super::View;
use super::subject::Subject;
use crate::pool::Pool;
use crate::scene::Bounds;
use crate::world::World;

/// One warning for all the views whose indices are in `empty`, with the cause of the first.
pub(super) fn warning(
    subject: &mut Subject,
    views: &[View],
    empty: &[usize],
    pool: &Pool,
) -> Option<String> {
    let &first = empty.first()?;
    let cause = cause(subject.at(views[first].moment, pool).ok()?, &views[first]);
    Some(match (views.len(), empty.len()) {
        (1, _) => format!("the picture is empty: {cause}"),
        (all, some) => format!("{some} of {all} pictures are empty: in view {first}, {cause}"),
    })
}

fn cause(world: &World, view: &View) -> &'static str {
    let (width, height) = view.size;
    let pixels = world.vertices().map(|vertex| view.camera.project(vertex, width, height));
    let ahead = Bounds::around(pixels.filter(|pixel: &DVec3| pixel.z > 0.0));
    let (least, most) = (ahead.min.truncate(), ahead.max.truncate());
    if world.vertices().next().is_none() {
        "the model has nothing to draw"
    } else if ahead.is_empty() {
        "the model is behind the camera"
    } else if most.min_element() < 0.0 || least.cmpgt(DVec2::new(width.into(), height.into())).any()
    {
        "the model is outside the camera's view"
    } else if (most - least).max_element() < 2.0 {
        "the model is no larger than a pixel from here"
    } else if (most - least).min_element() < 2.0 {
        "the model is flat and seen edge-on"
    } else {
        "its surfaces face away from the camera, are transparent or too thin, or lie around the view"
    }
}
