//! Plans which primitives to read, then reads them and the images in one parallel loop.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::materials::read_material;
use super::primitive::{read_primitive, stated_elements};
use super::textures::{Textures, assign_uv_sets};
use super::{File, json, pointer};
use crate::load::images::{Content, ImageSource};
use crate::load::limits::check_drawn;
use crate::load::repair::prepare;
use crate::scene::{Material, Mesh, Node, Primitive, Scene};
use crate::{Error, Result};

/// A primitive that some node draws.
struct Planned<'a> {
    json: &'a json::Primitive,
    /// The file's mesh, and the position in it.
    place: (usize, usize),
    elements: u64,
    material: usize,
    variant_materials: Vec<(usize, usize)>,
}

/// Fills in the primitives, materials and images. `meshes` has the file's mesh for each node.
pub fn read_meshes(scene: &mut Scene, meshes: &[Option<usize>], file: &File) -> Result<()> {
    let plan = plan(&mut scene.nodes, meshes, file)?;

    // One past the file's materials is the default one, which is only added if it is used.
    let mut used = vec![false; file.document.materials.len() + 1];
    for planned in &plan {
        used[planned.material] = true;
        planned.variant_materials.iter().for_each(|&(_, material)| used[material] = true);
    }
    let animated = file.document.pointers().filter_map(|it| pointer::split(it, "/materials/"));
    let animated: HashSet<_> = animated.map(|(index, _)| index).collect();
    let mut textures = Textures::new(file);
    for (index, json) in file.document.materials.iter().enumerate() {
        textures.enabled = used[index];
        let material = read_material(json, animated.get(&index).copied(), &mut textures);
        scene.materials.push(material.map_err(|e| e.at(format_args!("material {index}")))?);
    }
    scene.materials.extend(used[scene.materials.len()].then(stand_in));
    decode(scene, &plan, &textures.sources(), file)
}

fn stand_in() -> Material<usize> {
    Material { is_stand_in: true, ..Material::default() }
}

/// Gives each node its range of primitives, and checks the limits before any geometry is read.
fn plan<'a>(
    nodes: &mut [Node],
    meshes: &[Option<usize>],
    file: &File<'a>,
) -> Result<Vec<Planned<'a>>> {
    let mut plan = Vec::new();
    let mut known: Vec<Option<(Mesh, u64)>> = vec![None; file.document.meshes.len()];
    // Some exporters write a mesh for every copy of a part, all with the same accessors.
    let (mut originals, mut by_content) = (vec![None; known.len()], HashMap::new());
    let (mut elements, mut instances) = (0u64, 0u64);
    for (node, mesh) in nodes.iter_mut().zip(meshes) {
        let Some(mesh) = *mesh else { continue };
        let mesh = *originals[mesh].get_or_insert_with(|| {
            *by_content.entry(&file.document.meshes[mesh].primitives).or_insert(mesh)
        });
        let (range, count) = match known[mesh].take() {
            Some(known) => known,
            None => {
                let start = plan.len();
                for place in (0..file.document.meshes[mesh].primitives.len()).map(|i| (mesh, i)) {
                    plan.push(plan_primitive(place, file).map_err(|error| locate(error, place))?);
                }
                (
                    start..plan.len(),
                    plan[start..].iter().map(|p| p.elements).fold(0, u64::saturating_add),
                )
            }
        };
        let copies = node.copies.len().max(1) as u64;
        elements = elements.saturating_add(count.saturating_mul(copies));
        instances = instances.saturating_add(range.len() as u64 * copies);
        node.mesh = range.clone();
        known[mesh] = Some((range, count));
    }
    check_drawn(elements, instances, file.context.limits)?;
    Ok(plan)
}

fn plan_primitive<'a>(place: (usize, usize), file: &File<'a>) -> Result<Planned<'a>> {
    let document = file.document;
    let json = &document.meshes[place.0].primitives[place.1];
    let material = json.material.follow(&document.materials, "material")?;
    let mut variant_materials = Vec::new();
    for mapping in &json.extensions.variants.mappings {
        let (material, _) = mapping.material.require(&document.materials, "material")?;
        for variant in &mapping.variants {
            let (variant, _) =
                variant.require(&document.extensions.variants.variants, "variant")?;
            variant_materials.push((variant, material));
        }
    }
    Ok(Planned {
        json,
        place,
        elements: stated_elements(json, file)?,
        material: material.map_or(document.materials.len(), |(index, _)| index),
        variant_materials,
    })
}

fn locate(error: Error, (mesh, primitive): (usize, usize)) -> Error {
    error.at(format_args!("mesh {mesh}, primitive {primitive}"))
}

enum Task<'a> {
    Image(&'a ImageSource<'a>, Content, &'a mut Option<image::DynamicImage>),
    Primitive(&'a Planned<'a>, &'a mut Primitive),
}

fn decode(scene: &mut Scene, plan: &[Planned], sources: &[ImageSource], file: &File) -> Result<()> {
    /// Bytes of a compressed image that take about as long as a triangle with its tangents.
    const BYTES_PER_ELEMENT: u64 = 64;
    let context = file.context;
    // See `Primitive::more_uvs`.
    let mut most_sets = vec![4; scene.materials.len()];
    for planned in plan.iter().filter(|planned| planned.json.attributes.contains_key("COLOR_0")) {
        most_sets[planned.material] = 2;
        planned.variant_materials.iter().for_each(|&(_, material)| most_sets[material] = 2);
    }
    let materials = scene.materials.iter_mut().zip(most_sets);
    let uv_sets: Vec<_> = materials.map(|(it, most)| assign_uv_sets(it, most, file)).collect();
    let mut images = vec![None; sources.len()];
    scene.primitives.resize(plan.len(), Primitive::default());

    let contents = Content::of_images(&scene.materials, sources.len());
    let image_tasks = (sources.iter().zip(contents).zip(&mut images))
        .map(|((source, content), image)| Task::Image(source, content, image));
    let primitive_tasks =
        plan.iter().zip(&mut scene.primitives).map(|(p, out)| Task::Primitive(p, out));
    let mut tasks: Vec<_> = image_tasks.chain(primitive_tasks).collect();
    // Longest first, so that no thread is left with a long one at the end.
    tasks.sort_by_cached_key(|task| match task {
        Task::Image(source, ..) => Reverse(source.encoded_size()),
        Task::Primitive(planned, _) => Reverse(planned.elements.saturating_mul(BYTES_PER_ELEMENT)),
    });
    let read = |planned: &Planned| {
        let mut primitive = Primitive {
            material: planned.material,
            variant_materials: planned.variant_materials.clone(),
            ..read_primitive(planned.json, &uv_sets[planned.material], file)?
        };
        prepare(&mut primitive, &scene.materials, context).map(|()| primitive)
    };
    context.run_each(&mut tasks, |task| {
        match task {
            Task::Image(source, content, image) => {
                **image = context.decode_map(source, *content)?
            }
            Task::Primitive(planned, out) => {
                **out = read(planned).map_err(|e| locate(e, planned.place))?
            }
        }
        Ok(())
    })?;
    // Faces are numbered through all the primitives of a mesh.
    for index in (0..plan.len()).filter(|&index| plan[index].place.1 > 0) {
        let before = &scene.primitives[index - 1];
        scene.primitives[index].first_face = before.first_face + before.face_count() as u32;
    }
    scene.set_images(images);
    Ok(())
}
