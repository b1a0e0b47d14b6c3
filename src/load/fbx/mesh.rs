//! Meshes with their skins and blend shapes, NURBS surfaces and lines.

use glam::{DVec4, Vec2};

use super::animation::{channels, shape_weights};
use super::{Reader, affine, allocator, failure, number, vector};
use crate::Result;
use crate::load::assembly::NO_MATERIAL;
use crate::load::soup::{Corner, Smoothing, Soup, Style, check_elements, check_vertices, flip_uv};

/// How many pieces each span of a NURBS surface is cut into, each way.
const PIECES_PER_SPAN: usize = 6;

impl<'a> Reader<'a> {
    pub(super) fn add_geometry(&mut self, source: &'a ufbx::Node) -> Result<()> {
        use ufbx::ElementData::{LineCurve, Mesh, NurbsSurface};
        let geometry = source.mesh.as_ref().map(|mesh| &mesh.as_ref().element);
        let Some(geometry) = geometry.or(source.attrib.as_deref()) else { return Ok(()) };
        if !matches!(geometry.as_data(), Mesh(_) | NurbsSurface(_) | LineCurve(_)) {
            return Ok(());
        }
        let materials = source.materials.iter().map(|material| self.material(material));
        let key = (geometry.element_id, materials.collect::<Result<Vec<_>>>()?);
        if !self.parts.contains_key(&key) {
            let soup = match geometry.as_data() {
                Mesh(mesh) => self.soup(mesh, &key.1),
                NurbsSurface(surface) => self.soup(&*self.tessellate(surface)?, &key.1),
                LineCurve(curve) => self.lines(curve),
                _ => return Ok(()),
            }?;
            self.parts.insert(key.clone(), self.assembly.add_part(soup)?);
        }
        let placement = affine(&source.geometry_to_node);
        let node = self.assembly.attach(number(source), &self.parts[&key], placement)?;
        let Some(mesh) = source.mesh.as_deref() else { return Ok(()) };
        if let Some(skin) = mesh.skin_deformers.first() {
            let joints = skin.clusters.iter().map(|cluster| match &cluster.bone_node {
                Some(bone) => (number(bone), affine(&cluster.geometry_to_bone)),
                None => (node, placement),
            });
            self.assembly.bind(node, joints.collect())?;
        }
        let mut weights = Vec::new();
        channels(mesh).for_each(|channel| shape_weights(channel, channel.weight, &mut weights));
        self.context.reserve(size_of_val(&weights[..]) as u64)?;
        self.morphed.extend((!weights.is_empty()).then_some((node, mesh)));
        self.assembly.scene.nodes[node].morph_weights = weights;
        Ok(())
    }

    fn soup(&self, mesh: &ufbx::Mesh, materials: &[usize]) -> Result<Soup> {
        check_vertices(mesh.vertices.len() as u64)?;
        check_elements(mesh.num_triangles as u64, self.context)?;
        self.context.reserve((mesh.vertices.len() * 24 + mesh.num_indices * 32) as u64)?;
        let mut soup = Soup::default();
        soup.positions.extend(mesh.vertices.iter().copied().map(vector));
        let uv_sets = materials.iter().map(|&material| {
            let names = self.assembly.uv_sets(material);
            let named = |name: &String| mesh.uv_sets.iter().find(|set| set.name == name.as_str());
            let set = |name| named(name).map_or(&mesh.vertex_uv, |set| &set.vertex_uv);
            [names.first().map(set).or(Some(&mesh.vertex_uv)), names.get(1).map(set)]
        });
        let uv_sets: Vec<_> = uv_sets.collect();
        let mut corners = Vec::new();
        for (index, face) in mesh.faces.iter().enumerate() {
            let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
            let material = materials.get(slot).or(materials.first()).copied();
            let is_flat = mesh.face_smoothing.get(index) == Some(&false);
            let smoothing = if is_flat { Smoothing::Flat } else { Smoothing::ByAngle };
            let style = Style { object: 0, material: material.unwrap_or(NO_MATERIAL), smoothing };
            soup.restyle(soup.mark(), style);

            let uv_sets = uv_sets.get(slot).copied().unwrap_or([Some(&mesh.vertex_uv), None]);
            corners.clear();
            for at in (face.index_begin as usize..).take(face.num_indices as usize) {
                let position = mesh.vertex_indices.get(at);
                let Some(&position) = position.filter(|&&it| (it as usize) < mesh.vertices.len())
                else {
                    continue;
                };
                let (normals, colors) = (&mesh.vertex_normal, &mesh.vertex_color);
                let normal = value(&normals.values, &normals.indices, at).map(vector);
                let color = value(&colors.values, &colors.indices, at);
                let color = color.map(|c| DVec4::new(c.x, c.y, c.z, c.w).as_vec4());
                corners.push(soup.corner(position, normal, uv_sets.map(|set| uv(set?, at)), color));
            }
            match corners[..] {
                _ if mesh.face_hole.get(index) == Some(&true) => {}
                [point] => soup.points.push(point),
                [_, _] => soup.add_polyline(&corners),
                _ => soup.add_polygon(&corners),
            }
        }
        self.add_deformers(mesh, &mut soup)?;
        Ok(soup)
    }

    fn add_deformers(&self, mesh: &ufbx::Mesh, soup: &mut Soup) -> Result<()> {
        if let Some(skin) = mesh.skin_deformers.first() {
            soup.set_influences(skin.clusters.len(), self.context, |position| {
                let own = skin.vertices.get(position).and_then(|vertex| {
                    skin.weights
                        .get(vertex.weight_begin as usize..)?
                        .get(..vertex.num_weights as usize)
                });
                own.unwrap_or_default().iter().map(|it| (it.cluster_index as usize, it.weight))
            })?;
        }
        for key in channels(mesh).flat_map(|channel| channel.keyframes.iter()) {
            let shape = &key.shape;
            let offsets = shape.offset_vertices.iter().zip(&shape.position_offsets);
            let offsets = offsets.map(|(&position, &offset)| (position as usize, vector(offset)));
            soup.add_morph_target(offsets, self.context)?;
        }
        Ok(())
    }

    fn tessellate(&self, surface: &ufbx::NurbsSurface) -> Result<ufbx::MeshRoot> {
        let spans = (surface.basis_u.spans.len() as u64) * surface.basis_v.spans.len() as u64;
        check_elements(spans.saturating_mul(2 * PIECES_PER_SPAN.pow(2) as u64), self.context)?;
        let options = ufbx::TessellateSurfaceOpts {
            temp_allocator: allocator(self.context),
            result_allocator: allocator(self.context),
            span_subdivision_u: PIECES_PER_SPAN,
            span_subdivision_v: PIECES_PER_SPAN,
            skip_mesh_parts: true,
        };
        ufbx::tessellate_nurbs_surface(surface, options).map_err(|e| failure(&e, self.context))
    }

    fn lines(&self, curve: &ufbx::LineCurve) -> Result<Soup> {
        self.context
            .reserve((curve.control_points.len() + curve.point_indices.len()) as u64 * 24)?;
        let mut soup = Soup::default();
        soup.restyle(soup.mark(), Style { material: NO_MATERIAL, ..Style::default() });
        soup.positions.extend(curve.control_points.iter().copied().map(vector));
        for segment in &curve.segments {
            let points = curve.point_indices.iter().skip(segment.index_begin as usize);
            let points = points.take(segment.num_indices as usize).copied();
            let points = points.filter(|&point| (point as usize) < curve.control_points.len());
            soup.add_polyline(&points.map(Corner::at).collect::<Vec<_>>());
        }
        Ok(soup)
    }
}

fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn uv(set: &ufbx::VertexVec2, corner: usize) -> Option<Vec2> {
    value(&set.values, &set.indices, corner).map(|uv| flip_uv(uv.x, uv.y))
}
