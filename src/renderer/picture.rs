//! The passes of one camera: what is behind glass, the colour, and the ground truth.

use arrayvec::ArrayVec;
use glam::UVec2;

use super::backdrop::{Backdrop, FittedImage};
use super::buffers::{Buffers, MAX_OUTPUTS, Plane};
use super::draw_list::DrawList;
use super::edges::{Edges, Ink};
use super::lighting::{CameraLights, Lighting};
use super::meter::Reading;
use super::overlays::Overlays;
use super::pass::{Selection, WorldPass};
use super::summary::Summary;
use super::transmission::TransmissionBuffer;
use super::view::{Stage, View};
use super::{Antialiasing, OutputKind, Request, Shading};
use crate::Result;
use crate::camera::Camera;
use crate::pipeline::{Attachment, Pass, Pipeline};
use crate::shading::{Channel, Look, Uniforms};

/// What all the cameras of one call share.
pub(super) struct Shared<'a> {
    pub request: &'a Request<'a>,
    pub summary: &'a Summary,
    /// The lights and their maps, if colour is wanted.
    pub lighting: Option<Lighting<'a>>,
    pub image: &'a FittedImage,
    pub reading: Reading,
}

/// The working memory for one camera at a time.
pub(super) struct CameraRenderer {
    pub list: DrawList,
    overlays: Overlays,
    lights: CameraLights,
    transmission: TransmissionBuffer,
    edges: Edges,
}

impl Shared<'_> {
    pub fn view(&self, camera: &Camera, size: UVec2, reverse_z: bool) -> View {
        let sums = &self.summary.sums;
        let (mut bounds, settings) = (sums.bounds.union(sums.rest_bounds), self.request.settings);
        // A floor at a height of its own must lie between the clip planes too.
        if let Some(height) =
            settings.floor_height.filter(|_| settings.floor || settings.shadow_catcher)
        {
            (bounds.min.y, bounds.max.y) = (bounds.min.y.min(height), bounds.max.y.max(height));
        }
        View::new(camera, &Stage::around(bounds), size, reverse_z)
    }

    /// Uniforms with no light.
    pub fn uniforms<'a>(&self, look: Look, view: &View, outputs: &'a [OutputKind]) -> Uniforms<'a> {
        let (settings, objects) = (self.request.settings, Stage::around(self.summary.sums.bounds));
        Uniforms {
            look,
            outputs,
            eye: view.eye.as_vec4(),
            to_camera: view.axes.transpose().as_mat3(),
            pixels_per_clip: view.pixels_per_clip(),
            handedness: if view.mirrored { -1.0 } else { 1.0 },
            to_bounds: view.stage.to(&objects),
            tone_map: settings.tone_map,
            exposure: settings.exposure
                * settings.contrast_for(&self.summary.sums.totals)
                * self.reading.exposure_at(view.eye_in_world),
            texture_filter: settings.texture_filter,
            mipmaps: settings.mipmaps,
            anisotropy: settings.anisotropy,
            ..Uniforms::DARK
        }
    }

    pub fn pass<'a>(&'a self, view: &'a View, uniforms: &'a Uniforms) -> WorldPass<'a> {
        WorldPass::new((self.request.world, self.summary), view, uniforms, self.request.settings)
    }

    /// Whether the colour pass has, at each pixel's centre, just the surface that is ground truth.
    fn color_pass_finds_truth(&self, overlays: &Overlays) -> bool {
        let Request { settings, draws, .. } = self.request;
        matches!(settings.antialiasing, Antialiasing::None | Antialiasing::Fxaa)
            && settings.reverse_z
            && !(settings.edges || settings.clay)
            && settings.shading != Shading::Overdraw
            && !self.summary.sums.totals.has_blending
            && overlays.shown().next().is_none()
            && draws.is_empty()
    }
}

impl CameraRenderer {
    pub fn new(pipeline: Pipeline) -> Self {
        let (lights, transmission, edges) = Default::default();
        Self {
            list: DrawList::new(pipeline),
            overlays: Overlays::new(),
            lights,
            transmission,
            edges,
        }
    }

    /// Fills `buffers`, which hold one picture, from `camera`, which was at `previous`.
    pub fn render(
        &mut self,
        shared: &Shared,
        cameras: [&Camera; 2],
        buffers: &mut Buffers,
    ) -> Result<()> {
        let (size, mut left) = (buffers.size, &mut buffers.planes[..]);
        let [truth_view, previous] = cameras.map(|camera| shared.view(camera, size, true));
        let has_motion = left.iter().any(|plane| plane.output == OutputKind::Motion);
        let previous = has_motion.then_some((shared.request.previous_world, &previous));

        if let Some(lighting) = &shared.lighting {
            let view = shared.view(cameras[0], size, shared.request.settings.reverse_z);
            self.overlays.arrange(shared.request, shared.summary, &view, lighting.floor);
            let count = if shared.color_pass_finds_truth(&self.overlays) { left.len() } else { 1 };
            let planes = left.split_off_mut(..count).unwrap_or_default();
            let (outputs, mut attachments) = attachments(planes, size)?;
            if !buffers.target_depths.is_empty() {
                let depths = &mut *buffers.target_depths;
                attachments.push(Attachment::new(depths, size.x, size.y, crate::Format::Depth)?);
            }
            let uniforms = shared.uniforms(shared.request.settings.shading.into(), &view, &outputs);
            let mut edges = std::mem::take(&mut self.edges);
            let ink = shared
                .request
                .settings
                .edges
                .then(|| self.trace_edges(shared, &truth_view, &mut edges));
            let ink = ink.transpose()?;
            let ink = ink.as_ref().map(Ink::draw);
            let what =
                WorldPass { previous, last_draw: ink.as_ref(), ..shared.pass(&view, &uniforms) };
            self.draw_color(shared, (lighting, &truth_view), &what, &mut attachments)?;
            self.edges = edges;
        }
        if !left.is_empty() {
            let (outputs, mut attachments) = attachments(left, size)?;
            let uniforms = shared.uniforms(Look::None, &truth_view, &outputs);
            let what = WorldPass { previous, ..shared.pass(&truth_view, &uniforms) };
            self.list.draw(&what, Pass::new(), &mut attachments)?;
        }
        if let Some(plane) =
            buffers.planes.iter_mut().find(|plane| plane.output == OutputKind::Depth)
        {
            self.convert_depths(&truth_view, bytemuck::cast_slice_mut(plane.words));
        }
        Ok(())
    }

    fn draw_color(
        &mut self,
        shared: &Shared,
        (lighting, reversed_view): (&Lighting, &View),
        what: &WorldPass,
        attachments: &mut [Attachment],
    ) -> Result<()> {
        let Self { list, overlays, lights, transmission, .. } = self;
        let (settings, background) = (what.settings, (&lighting.sky, shared.image));
        let light =
            lights.update(lighting, (shared.request, shared.summary), reversed_view, list)?;
        let lit = light.light_up(*what.uniforms);
        let what = WorldPass {
            uniforms: &lit,
            overlays: Some(overlays),
            own_draws: shared.request.draws,
            ..*what
        };
        let has_glass = settings.shading == Shading::Pbr && shared.summary.sums.totals.has_glass;
        let has_glass = has_glass && !settings.clay;
        let behind = has_glass.then(|| transmission.update(&what, background, list)).transpose()?;

        let uniforms = Uniforms { behind, ..lit };
        let backdrop = Backdrop::new(settings, background, (what.view, &uniforms), 1.0);
        let pass = backdrop.pass().antialiasing(settings.antialiasing);
        list.draw(&WorldPass { uniforms: &uniforms, ..what }, pass, attachments)
    }

    fn trace_edges<'a>(
        &mut self,
        shared: &Shared,
        view: &View,
        edges: &'a mut Edges,
    ) -> Result<Ink<'a>> {
        let settings = shared.request.settings;
        let fine @ View { size: UVec2 { x, y }, .. } =
            View { size: edges.resize(view.size, settings), ..*view };
        let uniforms =
            shared.uniforms(Look::None, &fine, &[OutputKind::Normals, OutputKind::Depth]);
        let what = WorldPass { selection: Selection::Outlined, ..shared.pass(&fine, &uniforms) };
        let mut attachments = [
            Attachment::new(&mut edges.normals, x, y, OutputKind::Normals.format())?,
            Attachment::new(&mut edges.depths, x, y, crate::Format::Depth)?,
        ];
        self.list.draw(&what, Pass::new(), &mut attachments)?;
        self.convert_depths(&fine, &mut edges.depths);
        Ok(edges.trace([view, &fine], settings, self.list.pipeline.pool()))
    }

    fn convert_depths(&self, view: &View, depths: &mut [f32]) {
        const ROWS_PER_TASK: usize = 32;
        let (convert, width) = (view.depth_converter(), view.size.x as usize);
        self.list.pipeline.pool().for_each_chunk(depths, ROWS_PER_TASK * width, |task, rows| {
            let rows = (task * ROWS_PER_TASK..).zip(rows.chunks_mut(width));
            rows.for_each(|(y, row)| convert(y, row));
        });
    }
}

type List<T> = ArrayVec<T, { MAX_OUTPUTS + 1 }>;

fn attachments<'a>(
    planes: &'a mut [Plane],
    size: UVec2,
) -> Result<(List<OutputKind>, List<Attachment<'a>>)> {
    // The colour of a target that has only depths is empty.
    let planes = planes.iter_mut().filter(|plane| !plane.words.is_empty());
    planes.map(|plane| Ok((plane.output, plane.attachment(size)?))).collect()
}

impl From<Shading> for Look {
    fn from(shading: Shading) -> Self {
        match shading {
            Shading::Pbr => Self::Pbr,
            Shading::Phong => Self::Phong,
            Shading::Unlit => Self::Unlit,
            Shading::Normals => Self::Normals,
            Shading::BaseColor => Self::Channel(Channel::BaseColor),
            Shading::Roughness => Self::Channel(Channel::Roughness),
            Shading::Metallic => Self::Channel(Channel::Metallic),
            Shading::Uvs => Self::Channel(Channel::Uvs),
            Shading::Occlusion => Self::Channel(Channel::Occlusion),
            Shading::Depth => Self::Channel(Channel::Depth),
            Shading::Ids => Self::Channel(Channel::Ids),
            Shading::Overdraw => Self::Channel(Channel::Overdraw),
        }
    }
}
