//! What the OBJ, STL, PLY and 3MF readers share: loose polygons, and making primitives of them.
//!
//! A reader fills one [`Soup`] for each piece of its file, in parallel, and appends them in order.
//! [`Soup::build`] then cuts concave polygons, adds missing normals and welds the corners.

mod color;
mod corners;
mod normals;
mod polygon;
mod rig;
mod weld;
mod words;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::context::Context;
use super::limits::check_limit;
use crate::Result;
use crate::scene::{Bounds, Primitive, Scene, Topology};
pub(super) use color::{NO_COLOR, linear, plastic, stand_in};
pub(super) use corners::{ABSENT, Attribute, Corner, Corners};
use weld::Welder;
pub(super) use words::{HEAD_BYTES, Words, head, quoted};

const TOPOLOGIES: [Topology; 3] = [Topology::Triangles, Topology::Lines, Topology::Points];

/// How a face that has no normals is shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Smoothing {
    Flat,
    /// Smooth, except at creases.
    #[default]
    ByAngle,
    /// Smooth with the other faces of this group.
    Group(u32),
}

/// What consecutive elements have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Style {
    pub object: usize,
    pub material: usize,
    pub smoothing: Smoothing,
}

/// A moment in the filling of a soup: how many corners each of the [`TOPOLOGIES`] had.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mark([usize; 3]);

impl std::ops::Add for Mark {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind] + other.0[kind]))
    }
}

struct Run {
    corners: [Range<usize>; 3],
    style: Style,
}

/// Geometry as a file states it. The reader must see that every position index is in range.
#[derive(Default)]
pub(super) struct Soup {
    pub positions: Vec<DVec3>,
    /// Of unit length, or zero where the file's are useless.
    pub normals: Attribute<Vec3>,
    /// Their origin is the top left of the image.
    pub uvs: Attribute<Vec2>,
    /// A second set, in step with `uvs.indexed`, though it may end before they do.
    second_uvs: Vec<Vec2>,
    /// sRGB, all from 0 to 1 or all from 0 to 255.
    pub colors: Attribute<Vec4>,
    /// Whether they are in linear light instead, from 0 to 1.
    pub colors_are_linear: bool,
    pub triangles: Corners,
    pub lines: Corners,
    pub points: Corners,
    /// The corners in `triangles` of each polygon that has more than three.
    fans: Vec<Range<u32>>,
    styles: Vec<(Mark, Style)>,
    rig: rig::Rig,
}

/// Finished geometry.
pub(super) struct Shape {
    /// Puts back what was taken from the positions to fit them in `f32`.
    pub transform: DAffine3,
    /// The primitives of each object.
    pub objects: BTreeMap<usize, Vec<Primitive>>,
}

impl Soup {
    /// Adds `n - 2` triangles for `n` corners.
    #[inline]
    pub fn add_polygon(&mut self, corners: &[Corner]) {
        let start = self.triangles.len();
        for last in 2..corners.len() {
            [0, last - 1, last].into_iter().for_each(|at| self.triangles.push(corners[at]));
        }
        if corners.len() > 3 {
            self.fans.push(start as u32..self.triangles.len() as u32);
        }
    }

    pub fn add_polyline(&mut self, corners: &[Corner]) {
        corners.windows(2).flatten().for_each(|&corner| self.lines.push(corner));
    }

    /// Stores the values of one corner, for formats that index each in a way of their own.
    #[inline]
    pub fn corner(
        &mut self,
        position: u32,
        normal: Option<DVec3>,
        [uv, second_uv]: [Option<Vec2>; 2],
        color: Option<Vec4>,
    ) -> Corner {
        if let Some(second) = second_uv.filter(|_| uv.is_some()) {
            self.second_uvs.resize(self.uvs.indexed.len(), Vec2::ZERO);
            self.second_uvs.push(second);
        }
        Corner {
            position,
            normal: normal.map_or(ABSENT, |n| self.normals.add(n.normalize_or_zero().as_vec3())),
            uv: uv.map_or(ABSENT, |uv| self.uvs.add(uv)),
            color: color.map_or(ABSENT, |color| self.colors.add(color)),
        }
    }

    /// Makes a point of every vertex, if nothing else refers to them.
    pub fn default_to_points(&mut self) {
        if self.mark() == Mark::default() {
            self.points.positions.extend(0..self.positions.len() as u32);
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.elements().map(Corners::len))
    }

    /// Gives `style` to everything after `mark`, which is not before any earlier one.
    pub fn restyle(&mut self, mark: Mark, style: Style) {
        self.styles.pop_if(|(last, _)| *last == mark);
        if self.styles.last().map_or_else(Style::default, |&(_, last)| last) != style {
            self.styles.push((mark, style));
        }
    }

    /// The indices that the next position and indexed values will get.
    pub fn next_indices(&self) -> Corner {
        Corner {
            position: self.positions.len() as u32,
            normal: self.normals.indexed.len() as u32,
            uv: self.uvs.indexed.len() as u32,
            color: self.colors.indexed.len() as u32,
        }
    }

    /// Appends the next piece of the file, with `base` added to its indices.
    pub fn append(&mut self, piece: &Self, base: Corner, context: &Context) -> Result<()> {
        let (start, vertices) = (self.mark(), self.positions.len());
        let Mark([triangles, lines, points]) = start + piece.mark();
        check_elements((triangles / 3 + lines / 2 + points) as u64, context)?;
        check_vertices((vertices + piece.positions.len()) as u64)?;

        self.positions.extend_from_slice(&piece.positions);
        self.normals.append(&piece.normals, vertices, Vec3::ZERO);
        self.uvs.append(&piece.uvs, vertices, Vec2::ZERO);
        self.colors.append(&piece.colors, vertices, NO_COLOR);
        self.triangles.append(&piece.triangles, base);
        self.lines.append(&piece.lines, base);
        self.points.append(&piece.points, base);
        let shift = start.0[0] as u32;
        self.fans.extend(piece.fans.iter().map(|fan| fan.start + shift..fan.end + shift));
        piece.styles.iter().for_each(|&(mark, style)| self.restyle(start + mark, style));
        Ok(())
    }

    pub fn build(mut self, context: &Context) -> Result<Shape> {
        let polygons = self.polygon_numbers();
        if !self.cut_concave_polygons(context.pool) {
            let most = polygon::MAX_CORNERS;
            context.warn(format_args!(
                "a concave polygon of over {most} corners is filled as if convex"
            ));
        }
        if self.has_no_area() {
            context.warn("no triangle has any area, so their edges are drawn");
            for triangle in self.triangles.positions.clone().as_chunks::<3>().0 {
                self.add_polyline(&triangle.map(Corner::at));
            }
        }
        let bounds = self.bounds();
        let size = bounds.size().max_element();
        self.add_missing_normals(size, context.pool);
        if !self.colors_are_linear {
            self.make_colors_linear(context.pool);
        }
        context.progress.check()?;

        // Ordinary models keep their coordinates. Only those far away for their size are moved.
        let is_remote = bounds.center().abs().max_element() > 16.0 * size;
        // A skin takes its vertices as they are.
        let origin =
            if is_remote && !self.rig.is_skinned() { bounds.center() } else { DVec3::ZERO };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for Run { corners, style } in self.runs() {
            for (kind, range) in corners.into_iter().enumerate().filter(|(_, r)| !r.is_empty()) {
                groups.entry((style.object, style.material, kind)).or_default().push(range);
            }
        }
        let mut welder = Welder::new(&self, origin);
        let mut objects = BTreeMap::<_, Vec<_>>::new();
        for ((object, material, kind), ranges) in groups {
            let geometry = welder.weld(self.elements()[kind], &ranges);
            let mut primitive = Primitive { topology: TOPOLOGIES[kind], material, ..geometry };
            number_faces(&mut primitive, &ranges, if kind == 0 { &polygons } else { &[] });
            objects.entry(object).or_default().push(primitive);
        }
        Ok(Shape { transform: DAffine3::from_translation(origin), objects })
    }

    /// Builds the soup and adds its objects, which have these `names`, to `scene`.
    pub fn add_to(self, scene: &mut Scene, names: &[String], context: &Context) -> Result<()> {
        let Shape { transform, objects } = self.build(context)?;
        for (object, primitives) in objects {
            let mesh = scene.add_mesh(primitives);
            scene.add_object(names.get(object).cloned().unwrap_or_default(), mesh, transform);
        }
        Ok(())
    }

    /// For each triangle, the number of the polygon that it is cut from. Empty if none is cut.
    fn polygon_numbers(&self) -> Vec<u32> {
        if self.fans.is_empty() {
            return Vec::new();
        }
        let mut numbers = vec![1; self.triangles.len() / 3];
        for fan in &self.fans {
            numbers[fan.start as usize / 3..fan.end as usize / 3 - 1].fill(0);
        }
        // Each entry says whether its triangle ends a polygon, and becomes the sum of those before.
        numbers.iter_mut().fold(0, |sum, number| sum + std::mem::replace(number, sum));
        numbers
    }

    fn elements(&self) -> [&Corners; 3] {
        [&self.triangles, &self.lines, &self.points]
    }

    fn runs(&self) -> impl Iterator<Item = Run> {
        let starts = std::iter::once(Default::default()).chain(self.styles.iter().copied());
        let ends = self.styles.iter().map(|&(mark, _)| mark).chain([self.mark()]);
        let runs = starts.zip(ends).filter(|((start, _), end)| start != end);
        runs.map(|((start, style), end)| Run {
            corners: std::array::from_fn(|kind| start.0[kind]..end.0[kind]),
            style,
        })
    }

    #[inline]
    fn normal(&self, corner: Corner) -> Option<Vec3> {
        let usable = |normal: &&Vec3| **normal != Vec3::ZERO;
        let own = self.normals.indexed.get(corner.normal as usize).filter(usable);
        own.or_else(|| self.normals.per_vertex.get(corner.position as usize).filter(usable))
            .copied()
    }

    /// Whether there are only triangles, and all have their corners in a line.
    fn has_no_area(&self) -> bool {
        let is_line = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
            (b - a).cross(c - a) == DVec3::ZERO
        };
        matches!(self.mark(), Mark([(1..), 0, 0]))
            && self.triangles.positions.as_chunks().0.iter().all(is_line)
    }

    /// The box around the finite positions that are used.
    fn bounds(&self) -> Bounds {
        let mut used = vec![false; self.positions.len()];
        for corners in self.elements() {
            corners.positions.iter().for_each(|&vertex| used[vertex as usize] = true);
        }
        let positions = self.positions.iter().zip(used);
        Bounds::around(positions.filter(|(p, used)| *used && p.is_finite()).map(|(p, _)| *p))
    }
}

/// Gives a primitive that was welded from these `ranges` of corners the file's face numbers.
fn number_faces(primitive: &mut Primitive, ranges: &[Range<usize>], polygons: &[u32]) {
    let corners = primitive.topology.corners();
    if polygons.is_empty() && ranges.windows(2).all(|pair| pair[0].end == pair[1].start) {
        primitive.first_face = (ranges[0].start / corners) as u32;
    } else {
        let faces = ranges.iter().flat_map(|range| range.start / corners..range.end / corners);
        primitive.faces =
            faces.map(|at| polygons.get(at).map_or(at as u32, |&face| face)).collect();
    }
}

/// Files put the origin of texture coordinates at the bottom left.
pub(super) fn flip_uv(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, (1.0 - v) as f32)
}

/// Refuses more triangles, lines and points than the limit, or than 32 bits can index.
pub(super) fn check_elements(count: u64, context: &Context) -> Result<()> {
    let limit = context.limits.triangles.min(u64::from(ABSENT) / 4);
    check_limit(count, limit, "triangles, lines and points")
}

/// Refuses more vertices than 32 bits can index.
pub(super) fn check_vertices(count: u64) -> Result<()> {
    check_limit(count, u64::from(ABSENT) / 4, "vertices")
}

/// Parses `pieces` on the pool, and hands the results to `take` in order.
///
/// Only a few are in flight at once, so they stay in the cache and an error stops the rest.
pub(super) fn parse_in_order<P: Sync, R: Send>(
    pieces: &[P],
    context: &Context,
    parse: impl Fn(&P) -> Result<R> + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    context.progress.add_total(pieces.len());
    for wave in pieces.chunks(8 * context.pool.threads()) {
        context.progress.check()?;
        context.pool.map(wave, &parse).into_iter().try_for_each(|parsed| take(parsed?))?;
        context.progress.advance(wave.len());
    }
    Ok(())
}
