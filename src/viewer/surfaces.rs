//! What is at each pixel of a picture: for clicks, the wheel and the outline of a part.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::Result;
use crate::camera::Camera;
use crate::renderer::{Framebuffer, OutputKind, Renderer, Request};

pub(super) struct Surfaces {
    camera: Camera,
    frame: Framebuffer,
}

pub(super) struct Hit {
    pub point: DVec3,
    /// The node's id, as in [`OutputKind::NodeIds`].
    pub id: u32,
}

impl Surfaces {
    pub fn find(
        renderer: &mut Renderer,
        request: &Request,
        camera: Camera,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let mut frame = Framebuffer::new(width, height, &[OutputKind::Depth, OutputKind::NodeIds])?;
        renderer.render_world(request, &camera, &mut frame)?;
        Ok(Self { camera, frame })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.frame.width(), self.frame.height()]
    }

    /// `place` runs from 0 to 1 across and down the picture.
    pub fn at(&self, place: DVec2) -> Option<Hit> {
        let size = glam::UVec2::from(self.size());
        // A pointer lies on the corner of its pixel, and rounding must not move it to a neighbour.
        let pixel = (place * size.as_dvec2() + 0.01).as_uvec2().min(size - 1);
        let index = pixel.y as usize * size.x as usize + pixel.x as usize;
        let depth = self.frame.get::<f32>(OutputKind::Depth)[index];
        let centre = (pixel.as_dvec2() + 0.5).extend(depth.into());
        let point = self.camera.unproject(centre, size.x, size.y);
        let id = self.frame.get::<u32>(OutputKind::NodeIds)[index];
        (depth > 0.0 && point.is_finite()).then_some(Hit { point, id })
    }

    /// The pixels of the chosen ids that lie beside one of another, as runs within rows.
    pub fn outline(&self, is_chosen: impl Fn(u32) -> bool) -> Vec<(usize, Range<usize>)> {
        outline(self.frame.get(OutputKind::NodeIds), self.frame.width() as usize, is_chosen)
    }
}

fn outline(
    ids: &[u32],
    width: usize,
    is_chosen: impl Fn(u32) -> bool,
) -> Vec<(usize, Range<usize>)> {
    let rows = Vec::from_iter(ids.chunks(width));
    let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
    for (y, row) in rows.iter().enumerate() {
        // Beyond the picture's edge a part is taken to go on.
        let (above, below) = (rows[y.saturating_sub(1)], rows.get(y + 1).unwrap_or(row));
        for (x, &id) in row.iter().enumerate() {
            let beside =
                [above[x], below[x], row[x.saturating_sub(1)], row[(x + 1).min(width - 1)]];
            if beside == [id; 4] || !is_chosen(id) || beside.into_iter().all(&is_chosen) {
                continue;
            }
            match runs.last_mut() {
                Some((last, run)) if (*last, run.end) == (y, x) => run.end += 1,
                _ => runs.push((y, x..x + 1)),
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_outline_goes_around_the_chosen_parts_and_not_between_them() {
        let ids = [[0, 0, 0, 0, 0], [3, 1, 1, 2, 0], [3, 1, 2, 2, 0], [3, 1, 2, 2, 0]];
        let runs = super::outline(ids.as_flattened(), 5, |id| id == 1 || id == 2);
        assert_eq!(runs, [(1, 1..4), (2, 1..2), (2, 3..4), (3, 1..2), (3, 3..4)]);
    }
}
