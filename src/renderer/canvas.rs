//! One pass: its items sorted, turned into draws and handed to the pipeline.

use glam::{DMat4, UVec2, dvec3};

use super::content::{Content, Selection};
use super::item::Item;
use super::sorting::TriangleSorter;
use super::stage::{Stage, View};
use super::{Model, Settings};
use crate::Result;
use crate::camera::Camera;
use crate::pipeline::{Draw, Pass, Pipeline};
use crate::shading::{DepthMap, Frame};
use crate::target::Target;

/// A pipeline, and the memory of the lists that feed it, which are empty between passes.
pub(super) struct Canvas {
    pub pipeline: Pipeline,
    items: Vec<Item<'static>>,
    draws: Vec<Draw<'static>>,
    sorter: TriangleSorter,
}

/// Empties a list, so that its memory can serve items that borrow from something else.
fn recycled<Old, New>(mut list: Vec<Old>) -> Vec<New> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

impl Canvas {
    pub fn new(pipeline: Pipeline) -> Self {
        Self { pipeline, items: Vec::new(), draws: Vec::new(), sorter: TriangleSorter::default() }
    }

    pub fn draw(&mut self, content: &Content, pass: Pass, target: &mut Target) -> Result<()> {
        let mut items = recycled(std::mem::take(&mut self.items));
        content.list(&mut items);
        items.sort_unstable_by(Item::order);

        self.sorter.clear();
        for item in items.iter().filter(|item| item.needs_sorting()) {
            self.sorter.add(item, content.view);
        }
        let (mut draws, mut sorted) =
            (recycled(std::mem::take(&mut self.draws)), self.sorter.all());
        for item in &items {
            let own = &item.primitive.indices[..];
            let in_order = item.needs_sorting().then(|| sorted.split_off(..own.len())).flatten();
            item.add_draws(in_order.unwrap_or(own), content, &mut draws);
        }

        let pass = pass.clear_depth(if content.view.reverse_z { 0.0 } else { 1.0 });
        let result = self.pipeline.render(target, &pass, &draws);
        self.draws = recycled(draws);
        self.items = recycled(items);
        result
    }

    /// Fills a map with what blocks light, from a camera that is placed in stage space.
    pub fn draw_depths(
        &mut self,
        model: &Model,
        camera: &Camera,
        slope_bias: f32,
        map: &mut DepthMap,
    ) -> Result<()> {
        let size = UVec2::new(map.depths.width(), map.depths.height());
        let (view, half) = (View::new(camera, &Stage::UNIT, size, true), size.as_dvec2() / 2.0);
        let clip_to_texel = DMat4::from_translation((half - 0.5).extend(0.0))
            * DMat4::from_scale(dvec3(half.x, -half.y, 1.0));
        map.stage_to_texel = (clip_to_texel * view.stage_to_clip).as_mat4();

        let settings = Settings { culling: false, ..Settings::default() };
        let content = Content {
            selection: Selection::BlocksLight,
            slope_bias,
            ..Content::new(model, &view, &Frame::UNLIT, &settings)
        };
        self.draw(&content, Pass::new(), &mut map.depths)
    }
}
