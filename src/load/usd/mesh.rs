//! Meshes, points and curves, with the primvars that colour and texture them.

use glam::{DVec3, DVec4, Vec2, Vec4};
use openusd::usd::Prim;

use super::Reader;
use super::prims::Scope;
use super::stage::{Numbers, text};
use crate::load::soup::{Corner, Smoothing, Soup, Style, check_elements, check_vertices, flip_uv};
use crate::{Error, Result};

/// Where exporters keep texture coordinates, for a material that does not say.
const USUAL_UV_SETS: [&str; 7] = ["st", "st0", "st_0", "UVMap", "uv", "map1", "st1"];
const LINES_PER_SEGMENT: usize = 6;

/// Which of a mesh's elements a corner belongs to.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub face: usize,
    pub point: usize,
    pub corner: usize,
}

#[derive(Clone, Default)]
pub(super) struct Primvar {
    pub values: Numbers,
    indices: Numbers,
    interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Interpolation {
    #[default]
    Constant,
    Uniform,
    Vertex,
    FaceVarying,
}

impl Primvar {
    /// Which of the values a corner has.
    pub fn element(&self, site: Site) -> Option<usize> {
        let at = match self.interpolation {
            Interpolation::Constant => 0,
            Interpolation::Uniform => site.face,
            Interpolation::Vertex => site.point,
            Interpolation::FaceVarying => site.corner,
        };
        if self.indices.len() == 0 { Some(at) } else { self.indices.index(at) }
    }

    fn vector(&self, site: Site) -> Option<DVec3> {
        self.values.vector(self.element(site)?)
    }

    fn uv(&self, site: Site) -> Option<Vec2> {
        self.vector(site).map(|uv| flip_uv(uv.x, uv.y))
    }

    pub fn is_varying(&self) -> bool {
        self.interpolation != Interpolation::Constant && self.values.len() > 0
    }
}

/// `displayColor` and `displayOpacity`, or what a material reads in their place.
#[derive(Clone, Default)]
pub(super) struct Paint([Primvar; 2]);

impl Paint {
    pub fn is_varying(&self) -> bool {
        self.0.iter().any(Primvar::is_varying)
    }

    pub fn color(&self, site: Site) -> Option<Vec4> {
        let [color, opacity] = self.0.each_ref().map(|primvar| primvar.vector(site));
        let rgba = DVec4::from((
            color.or(opacity.map(|_| DVec3::splat(0.5)))?,
            opacity.map_or(1.0, |it| it.x),
        ));
        Some(rgba.as_vec4().map(|channel| if channel < 1.0 { channel.max(0.0) } else { 1.0 }))
    }
}

/// What the faces of one material take from their mesh.
#[derive(Default)]
pub(super) struct Finish {
    pub material: usize,
    pub uvs: [Primvar; 2],
    pub paint: Paint,
}

impl Finish {
    fn corner(&self, site: Site, normals: &Primvar, soup: &mut Soup) -> Corner {
        let uvs = self.uvs.each_ref().map(|uvs| uvs.uv(site));
        soup.corner(site.point as u32, normals.vector(site), uvs, self.paint.color(site))
    }
}

impl Reader<'_> {
    pub(super) fn primvar(&self, prim: &Prim, name: &str) -> Primvar {
        let values = self.stage.numbers(prim, name);
        if values.len() == 0 {
            return Primvar::default();
        }
        let indices = self.stage.numbers(prim, &format!("{name}:indices"));
        let stated = self.stage.metadata(&prim.attribute(name), "interpolation").and_then(text);
        let interpolation = match stated.as_deref() {
            Some("uniform") => Interpolation::Uniform,
            Some("vertex" | "varying") => Interpolation::Vertex,
            Some("faceVarying") => Interpolation::FaceVarying,
            None if name == "normals" => Interpolation::Vertex,
            _ => Interpolation::Constant,
        };
        Primvar { values, indices, interpolation }
    }

    /// A prim's own primvar, or else a constant one of its nearest ancestor.
    pub(super) fn inherited_primvar(&self, prim: &Prim, name: &str, scope: &Scope) -> Primvar {
        let name = format!("primvars:{name}");
        let own = self.primvar(prim, &name);
        let above =
            scope.primvars.iter().rev().map(|path| self.primvar(&self.stage.prim(path), &name));
        let mut found = [own].into_iter().chain(above.filter(|it| !it.is_varying()));
        found.find(|primvar| primvar.values.len() > 0).unwrap_or_default()
    }

    pub(super) fn paint(&self, prim: &Prim, color: &str, scope: &Scope) -> Paint {
        Paint([color, "displayOpacity"].map(|name| self.inherited_primvar(prim, name, scope)))
    }

    pub(super) fn uv_set(&self, prim: &Prim, name: &str) -> Primvar {
        let sets = [name].into_iter().filter(|name| !name.is_empty()).chain(USUAL_UV_SETS);
        let mut sets = sets.map(|name| self.primvar(prim, &format!("primvars:{name}")));
        sets.find(|set| set.values.len() > 0).unwrap_or_default()
    }

    fn points(&self, prim: &Prim) -> Result<Soup> {
        let mut soup = Soup::default();
        soup.colors_are_linear = true;
        soup.positions.extend(self.stage.numbers(prim, "points").vectors());
        check_vertices(soup.positions.len() as u64).map(|()| soup)
    }

    fn normals(&self, prim: &Prim) -> Primvar {
        let normals = self.primvar(prim, "primvars:normals");
        if normals.values.len() > 0 { normals } else { self.primvar(prim, "normals") }
    }

    pub(super) fn mesh(&mut self, prim: &Prim, scope: &Scope) -> Result<Soup> {
        let (stage, mut soup) = (self.stage, self.points(prim)?);
        let counts = stage.numbers(prim, "faceVertexCounts");
        let points = stage.numbers(prim, "faceVertexIndices");
        check_elements(points.len().saturating_sub(2 * counts.len()) as u64, self.context)?;
        self.context.reserve(points.len() as u64 * 32)?;
        let normals = self.normals(prim);
        let smoothing = match stage.token(prim, "subdivisionScheme").as_str() {
            "none" | "bilinear" => Smoothing::Flat,
            "catmullClark" | "loop" if normals.values.len() == 0 => {
                self.context.warn("subdivision surfaces are drawn as their control meshes");
                Smoothing::ByAngle
            }
            _ => Smoothing::ByAngle,
        };
        let is_left_handed = stage.token(prim, "orientation") == "leftHanded";
        let (finishes, finish_of_face) = self.subsets(prim, counts.len(), scope)?;

        let (mut corners, mut first) = (Vec::new(), 0_usize);
        for (face, count) in counts.indices().enumerate() {
            let finish = finish_of_face[face].map(|finish| &finishes[finish as usize]);
            corners.clear();
            for corner in first..first.saturating_add(count) {
                let short = || Error::malformed("the mesh has fewer indices than its faces count");
                let (point, total) =
                    (points.index(corner).ok_or_else(short)?, soup.positions.len());
                if point >= total {
                    let cause = format!("vertex index {point} is out of range: there are {total}");
                    return Err(Error::malformed(cause));
                }
                corners.extend(
                    finish.map(|it| it.corner(Site { face, point, corner }, &normals, &mut soup)),
                );
            }
            first += count;
            if is_left_handed && count > 1 && finish.is_some() {
                corners[1..].reverse();
            }
            if let Some(&Finish { material, .. }) = finish {
                soup.restyle(soup.mark(), Style { object: 0, material, smoothing });
                soup.add_polygon(&corners);
            }
        }
        Ok(soup)
    }

    /// The finishes of a mesh, and which each face has. A hole has none.
    fn subsets(
        &mut self,
        prim: &Prim,
        faces: usize,
        scope: &Scope,
    ) -> Result<(Vec<Finish>, Vec<Option<u32>>)> {
        let stage = self.stage;
        let (mut finishes, mut of_face) = (vec![self.finish(prim, scope)?], vec![Some(0); faces]);
        let mut mark = |prim, name, finish| {
            for face in stage.numbers(prim, name).indices().filter(|&face| face < faces) {
                of_face[face] = finish;
            }
        };
        let children = stage.ok(prim.children());
        for subset in children.iter().filter(|child| stage.kind(child) == "GeomSubset") {
            let inner = self.enter(subset, scope);
            let is_of_faces = matches!(stage.token(subset, "elementType").as_str(), "" | "face");
            if is_of_faces && inner.material != scope.material {
                mark(subset, "indices", Some(finishes.len() as u32));
                finishes.push(self.finish(prim, &inner)?);
            }
        }
        mark(prim, "holeIndices", None);
        Ok((finishes, of_face))
    }

    pub(super) fn point_cloud(&mut self, prim: &Prim, scope: &Scope) -> Result<Soup> {
        let (mut soup, normals, finish) =
            (self.points(prim)?, self.normals(prim), self.finish(prim, scope)?);
        soup.restyle(soup.mark(), Style { material: finish.material, ..Style::default() });
        for point in 0..soup.positions.len() {
            let corner = finish.corner(Site { face: 0, point, corner: point }, &normals, &mut soup);
            soup.points.push(corner);
        }
        Ok(soup)
    }

    /// Curves are drawn as lines, whatever their width.
    pub(super) fn curves(&mut self, prim: &Prim, scope: &Scope) -> Result<Soup> {
        let (stage, mut soup, finish) = (self.stage, self.points(prim)?, self.finish(prim, scope)?);
        soup.restyle(soup.mark(), Style { material: finish.material, ..Style::default() });
        let (is_linear, basis) =
            (stage.token(prim, "type") == "linear", stage.token(prim, "basis"));
        let is_closed = stage.token(prim, "wrap") == "periodic";
        let (controls, mut first) = (std::mem::take(&mut soup.positions), 0);
        check_vertices((controls.len() * 2 * LINES_PER_SEGMENT) as u64)?;
        self.context.reserve((controls.len() * LINES_PER_SEGMENT) as u64 * 64)?;
        for (face, count) in stage.numbers(prim, "curveVertexCounts").indices().enumerate() {
            let Some(own) = controls[first..].get(..count) else { break };
            let (mut line, control) = (Vec::new(), |at: usize| own[at % count]);
            if is_linear || count < 4 {
                line.extend(
                    (0..count + usize::from(is_closed && count > 0)).map(|at| (at, control(at))),
                );
            } else {
                let step = if matches!(basis.as_str(), "" | "bezier") { 3 } else { 1 };
                for start in (0..if is_closed { count } else { count - 3 }).step_by(step) {
                    for piece in usize::from(start > 0)..=LINES_PER_SEGMENT {
                        let weights = cubic(&basis, piece as f64 / LINES_PER_SEGMENT as f64);
                        line.push((
                            start,
                            (0..4).map(|at| control(start + at) * weights[at]).sum(),
                        ));
                    }
                }
            }
            let corners = line.into_iter().map(|(near, position)| {
                let point = first + near % count;
                let color = finish.paint.color(Site { face, point, corner: point });
                soup.positions.push(position);
                soup.corner(soup.positions.len() as u32 - 1, None, [None; 2], color)
            });
            let corners: Vec<_> = corners.collect();
            soup.add_polyline(&corners);
            first += count;
        }
        Ok(soup)
    }
}

/// The weights of a segment's four control points.
fn cubic(basis: &str, t: f64) -> [f64; 4] {
    let s = 1.0 - t;
    match basis {
        "bspline" => {
            let inner = |t: f64| 4.0 + t * t * (3.0 * t - 6.0);
            [s * s * s, inner(t), inner(s), t * t * t].map(|weight| weight / 6.0)
        }
        "catmullRom" => {
            let inner = |t: f64| 2.0 + t * t * (3.0 * t - 5.0);
            [-t * s * s, inner(t), inner(s), -s * t * t].map(|weight| weight / 2.0)
        }
        _ => [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t],
    }
}
