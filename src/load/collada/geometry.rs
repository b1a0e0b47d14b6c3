//! The primitives of a `<mesh>`: lists in which each corner has one index for each input.

use glam::{DVec3, Vec4};

use super::Reader;
use super::document::Element;
use super::material::Bindings;
use super::source::{Source, indices, input, vector};
use crate::Result;
use crate::load::assembly::NO_MATERIAL;
use crate::load::soup::{Corner, Soup, Style, check_elements, check_vertices, flip_uv};

const PRIMITIVES: [&str; 7] =
    ["triangles", "polylist", "polygons", "trifans", "tristrips", "lines", "linestrips"];
/// Ear clipping is cubic at its worst, so the holes of a larger polygon are filled.
const MOST_CORNERS_WITH_HOLES: usize = 10_000;

/// Where in a corner's indices an attribute's is, and what it indexes.
type Input = Option<(usize, Source)>;

struct Inputs {
    /// Indices for each corner.
    stride: usize,
    position: usize,
    normal: Input,
    uvs: [Input; 2],
    color: Input,
}

impl<'a> Reader<'a> {
    pub(super) fn positions(&mut self, mesh: Element<'a>) -> Result<Vec<DVec3>> {
        let Some(input) = mesh.child("vertices").and_then(|list| input(list, "POSITION")) else {
            return Ok(Vec::new());
        };
        let source = self.sources.of(input, self.context)?;
        check_vertices(source.count as u64)?;
        self.context.reserve((source.count * size_of::<DVec3>()) as u64)?;
        Ok(source.records().map(vector).collect())
    }

    pub(super) fn soup(&mut self, mesh: Element<'a>, bindings: &Bindings<'a>) -> Result<Soup> {
        let mut soup = Soup::default();
        soup.positions = self.positions(mesh)?;
        let shared: Vec<_> =
            mesh.child("vertices").into_iter().flat_map(|v| v.all("input")).collect();
        for primitive in mesh.children().filter(|child| PRIMITIVES.contains(&child.name())) {
            self.context.reserve((primitive.size() + shared.len()) as u64 * 16)?;
            let symbol = primitive.get("material").unwrap_or_default();
            let binding = bindings.get(symbol).copied();
            // Some exporters bind nothing, and name the material itself.
            let material = match binding {
                Some(binding) => binding.follow("target", "material"),
                None => primitive.find("material", symbol),
            };
            let material = material.map_or(Ok(NO_MATERIAL), |element| self.material(element))?;
            soup.restyle(soup.mark(), Style { material, ..Style::default() });
            let inputs = self.inputs(primitive, &shared, material, binding)?;
            self.add_primitive(primitive, &inputs, &mut soup)?;
        }
        if !mesh.children().any(|child| PRIMITIVES.contains(&child.name())) {
            soup.restyle(soup.mark(), Style { material: NO_MATERIAL, ..Style::default() });
            soup.default_to_points();
        }
        Ok(soup)
    }

    /// The inputs of `<vertices>` are `shared`: they go by the position's index.
    fn inputs(
        &mut self,
        primitive: Element<'a>,
        shared: &[Element<'a>],
        material: usize,
        binding: Option<Element<'a>>,
    ) -> Result<Inputs> {
        let own = primitive.all("input").map(|input| Ok((input.count("offset", 0)?, input)));
        let mut all = own.collect::<Result<Vec<_>>>()?;
        let stride = all.iter().map(|(offset, _)| offset + 1).max().unwrap_or(1);
        let position = input(primitive, "VERTEX").map_or(Ok(0), |i| i.count("offset", 0))?;
        all.extend(shared.iter().map(|&input| (position, input)));

        let of = |semantic| all.iter().filter(move |(_, i)| i.get("semantic") == Some(semantic));
        let uv_set = |name: &String| {
            let mut links = binding.into_iter().flat_map(|it| it.all("bind_vertex_input"));
            let link = links.find(|link| link.get("semantic") == Some(name));
            let set = link.and_then(|link| link.get("input_set"));
            of("TEXCOORD").find(|(_, input)| set.is_some() && input.get("set") == set)
        };
        let names = self.assembly.uv_sets(material);
        let first = of("TEXCOORD").next();
        let uvs = [
            names.first().and_then(uv_set).or(first),
            names.get(1).and_then(|name| uv_set(name).or(first)),
        ];
        // A broken attribute is no reason to lose the shape.
        let mut open = |found: Option<&(usize, Element)>| -> Result<Input> {
            let Some(&(offset, input)) = found else { return Ok(None) };
            if input.follow("source", "source").is_none() {
                self.context.warn("an input of a mesh is left out: its source is missing");
                return Ok(None);
            }
            Ok(Some((offset, self.sources.of(input, self.context)?)))
        };
        let (normal, color) = (open(of("NORMAL").next())?, open(of("COLOR").next())?);
        Ok(Inputs { stride, position, normal, uvs: [open(uvs[0])?, open(uvs[1])?], color })
    }

    fn add_primitive(&self, primitive: Element, inputs: &Inputs, soup: &mut Soup) -> Result<()> {
        for list in primitive.children().filter(|child| matches!(child.name(), "p" | "ph")) {
            if list.name() == "ph" {
                let rings = list.children().map(|ring| self.corners(ring, inputs, soup));
                let rings = rings.collect::<Result<Vec<_>>>()?;
                self.add_polygon_with_holes(&rings, soup);
                continue;
            }
            let corners = self.corners(list, inputs, soup)?;
            match (
                primitive.name(),
                primitive.child("vcount").filter(|_| primitive.name() == "polylist"),
            ) {
                (_, Some(counts)) => {
                    let mut rest = &corners[..];
                    for count in indices(counts, self.context)? {
                        let short = || primitive.error("it has fewer indices than it counts");
                        soup.add_polygon(rest.split_off(..count as usize).ok_or_else(short)?);
                    }
                    break;
                }
                ("triangles" | "polylist", _) => {
                    corners.chunks_exact(3).for_each(|triangle| soup.add_polygon(triangle));
                }
                ("lines", _) => corners.chunks_exact(2).for_each(|line| soup.add_polyline(line)),
                ("linestrips", _) => soup.add_polyline(&corners),
                ("polygons", _) => soup.add_polygon(&corners),
                ("trifans", _) => {
                    for last in 2..corners.len() {
                        soup.add_polygon(&[corners[0], corners[last - 1], corners[last]]);
                    }
                }
                _ => {
                    for (at, three) in corners.windows(3).enumerate() {
                        soup.add_polygon(&[three[at % 2], three[1 - at % 2], three[2]]);
                    }
                }
            }
        }
        Ok(())
    }

    fn corners(&self, list: Element, inputs: &Inputs, soup: &mut Soup) -> Result<Vec<Corner>> {
        let indices = indices(list, self.context)?;
        let count = indices.len() / inputs.stride;
        check_elements((soup.triangles.len() + count) as u64 / 3, self.context)?;
        self.context.reserve(count as u64 * 32)?;
        let corner = |indices: &[u32]| {
            fn value<'s>(input: &'s Input, indices: &[u32]) -> Option<&'s [f64]> {
                input.as_ref().and_then(|(offset, source)| source.get(indices[*offset] as usize))
            }
            let (position, count) = (indices[inputs.position], soup.positions.len());
            if position as usize >= count {
                let cause = format!("index {position} is out of range: there are {count} vertices");
                return Err(list.error(cause));
            }
            let uv = |input| value(input, indices).map(vector).map(|uv| flip_uv(uv.x, uv.y));
            let color = value(&inputs.color, indices).map(|color| {
                Vec4::from((vector(color).as_vec3(), color.get(3).map_or(f32::NAN, |&a| a as f32)))
            });
            let normal = value(&inputs.normal, indices).map(vector);
            Ok(soup.corner(position, normal, inputs.uvs.each_ref().map(uv), color))
        };
        indices.chunks_exact(inputs.stride).map(corner).collect()
    }

    /// The first ring is the outline.
    fn add_polygon_with_holes(&self, rings: &[Vec<Corner>], soup: &mut Soup) {
        let Some((outline, holes)) = rings.split_first().filter(|(o, _)| o.len() > 2) else {
            return;
        };
        let (mut corners, mut starts) = (outline.clone(), Vec::new());
        for hole in holes.iter().filter(|hole| hole.len() > 2) {
            starts.push(corners.len());
            corners.extend(hole);
        }
        let at = |corner: &Corner| soup.positions[corner.position as usize];
        let points: Vec<_> = corners.iter().map(|corner| at(corner) - at(&outline[0])).collect();
        let normal: DVec3 = points[..outline.len()].windows(2).map(|e| e[0].cross(e[1])).sum();
        let is_sound = points.iter().all(|point| point.length_squared().is_finite());
        let normal = normal.try_normalize();
        let Some(normal) = normal.filter(|_| is_sound && points.len() <= MOST_CORNERS_WITH_HOLES)
        else {
            self.context.warn("the holes in a very large or flattened polygon are filled");
            return soup.add_polygon(outline);
        };
        let (x, y) = normal.any_orthonormal_pair();
        let mut ears: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(
            points.iter().map(|p| [p.dot(x), p.dot(y)]),
            &starts,
            &mut ears,
        );
        for &[a, b, c] in ears.as_chunks().0 {
            let faces_front =
                (points[b] - points[a]).cross(points[c] - points[a]).dot(normal) >= 0.0;
            soup.add_polygon(
                &if faces_front { [a, b, c] } else { [a, c, b] }.map(|at| corners[at]),
            );
        }
    }
}
