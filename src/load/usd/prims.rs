//! The walk over a stage's prims, and what they inherit on the way down.

use glam::{DAffine3, DVec3};
use openusd::sdf::{Path, Specifier};
use openusd::usd::{Collection, Prim};

use super::Reader;
use super::screen::MOST_NESTING;
use crate::Result;
use crate::load::limits::check_limit;
use crate::scene::{Lens, Property, Viewpoint};

/// About what openusd keeps of each prim that it has composed, and of each node in its index.
const BYTES_PER_PRIM: u64 = 1024;
const BYTES_PER_NODE: u64 = 1024;

/// What holds for a prim because of itself or its ancestors.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub material: Option<Path>,
    /// Pairs of a collection, and the material of its members.
    collections: Vec<[Path; 2]>,
    /// Whether the material was bound as `strongerThanDescendants`.
    material_is_final: bool,
    pub skeleton: Option<Path>,
    pub animation: Option<Path>,
    /// The prims that have primvars to hand down.
    pub primvars: Vec<Path>,
}

impl Reader<'_> {
    pub(super) fn add_children(
        &mut self,
        prim: &Prim,
        node: Option<usize>,
        scope: &Scope,
    ) -> Result<()> {
        let children = self.stage.ok(prim.children());
        self.context.progress.add_total(children.len());
        for child in &children {
            let nodes = self.stage.index(child).all_nodes().count() as u64;
            self.context.reserve(BYTES_PER_PRIM + nodes * BYTES_PER_NODE)?;
            if self.stage.ok(child.specifier()) == Some(Specifier::Def) {
                self.add_prim(child, node, scope)?;
            }
            self.context.progress.advance(1);
        }
        self.stage.check()
    }

    pub(super) fn add_prim(
        &mut self,
        prim: &Prim,
        parent: Option<usize>,
        scope: &Scope,
    ) -> Result<()> {
        let (stage, kind) = (self.stage, self.stage.kind(prim));
        let is_data =
            ["Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape"];
        // Skeletons are often guides or invisible, and deform their meshes all the same.
        let is_stand_in = kind != "Skeleton"
            && matches!(stage.token(prim, "purpose").as_str(), "guide" | "proxy");
        if is_data.contains(&kind.as_str()) || is_stand_in || !stage.ok(prim.is_active()) {
            return Ok(());
        }
        let Some(node) = self.add_node(prim, parent, kind == "Skeleton")? else { return Ok(()) };
        let scope = self.enter(prim, scope);
        self.depth += 1;
        check_limit(self.depth, MOST_NESTING, "levels of prims")?;
        let added = self.add_content(prim, &kind, node, &scope);
        stage.check().and(added).map_err(|error| error.at(prim.path()))?;
        if kind == "PointInstancer" {
            self.add_point_instances(prim, node, &scope)?;
        } else if stage.ok(prim.is_instance()) {
            self.add_instance(prim, node, scope)?;
        } else {
            self.add_children(prim, Some(node), &scope)?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// The scope inside `prim`.
    pub(super) fn enter(&self, prim: &Prim, outer: &Scope) -> Scope {
        let (stage, mut scope) = (self.stage, outer.clone());
        let names = stage.ok(prim.property_names());
        let has = |name: &&str| names.iter().any(|it| it == name);
        let target = |name: &str| Some(name).filter(has).and_then(|name| stage.target(prim, name));
        scope.skeleton = target("skel:skeleton").or(scope.skeleton);
        scope.animation = target("skel:animationSource").or(scope.animation);
        if names.iter().any(|name| name.starts_with("primvars:")) && stage.kind(prim) != "Mesh" {
            scope.primvars.push(prim.path().clone());
        }
        for name in names.iter().filter(|name| name.starts_with("material:binding:collection:")) {
            scope.collections.extend(<[Path; 2]>::try_from(stage.targets(prim, name)));
        }
        if scope.material_is_final {
            return scope;
        }
        let purposes = ["material:binding:preview", "material:binding", "material:binding:full"];
        let direct = purposes.into_iter().find_map(|name| Some((name, target(name)?)));
        if let Some((name, material)) = direct {
            let property = prim.attribute(name);
            let strength = stage.metadata(&property, "bindMaterialAs").and_then(super::stage::text);
            scope.material_is_final = strength.as_deref() == Some("strongerThanDescendants");
            scope.material = Some(material);
        } else if let Some([_, material]) =
            scope.collections.iter().rfind(|[it, _]| self.is_member(prim, it))
        {
            scope.material = Some(material.clone());
        }
        scope
    }

    fn is_member(&self, prim: &Prim, collection: &Path) -> bool {
        let mut known = self.collections.borrow_mut();
        let members = known.entry(collection.clone()).or_insert_with(|| {
            let (owner, name) = openusd::usd::is_collection_api_path(collection)?;
            Collection::new(owner, name).compute_membership_query(&self.stage.composed).ok()
        });
        members.as_ref().is_some_and(|members| members.is_path_included(prim.path()))
    }

    fn add_content(&mut self, prim: &Prim, kind: &str, node: usize, scope: &Scope) -> Result<()> {
        let soup = match kind {
            "Mesh" => Some(self.mesh(prim, scope)?),
            "Points" => Some(self.point_cloud(prim, scope)?),
            "BasisCurves" => Some(self.curves(prim, scope)?),
            "Skeleton" => return self.add_skeleton(prim, node, scope),
            "Camera" => {
                self.assembly.scene.nodes[node].camera = self.camera(prim);
                None
            }
            "NurbsPatch" | "NurbsCurves" | "HermiteCurves" | "TetMesh" | "Volume" => {
                self.context.warn(format_args!("prims of the type {kind} are left out"));
                None
            }
            _ if kind.contains("Light") => {
                self.context.warn("the model's lights are left out");
                None
            }
            "" | "Xform" | "Scope" => None,
            _ => self.shape(prim, kind, scope)?,
        };
        let Some(mut soup) = soup else { return Ok(()) };
        let skinned = self.skin(prim, scope, &mut soup)?;
        let can_flow = skinned.is_none() && matches!(kind, "Mesh" | "Points");
        let times = if can_flow { self.add_point_samples(prim, &mut soup)? } else { Vec::new() };
        let part = self.assembly.add_part(soup)?;
        let node = self.assembly.attach(node, &part, DAffine3::IDENTITY)?;
        self.skinned.extend(skinned.map(|skinned| (node, skinned)));
        // Each sample of the points is a morph target, which has all the weight at its own time.
        let target = (node, Property::MorphWeights);
        self.tracks.sample(target, &times, times.len(), self.context, |now, weights| {
            weights.extend(times.iter().map(|&time| f32::from(time == now)));
        })
    }

    /// Apertures and focal lengths are in tenths of a unit.
    fn camera(&self, prim: &Prim) -> Option<Viewpoint> {
        let aperture = self.stage.scalar(prim, "verticalAperture").unwrap_or(15.2908);
        let focal_length = self.stage.scalar(prim, "focalLength").unwrap_or(50.0);
        let lens = match self.stage.token(prim, "projection").as_str() {
            "orthographic" => Lens::Orthographic { height: aperture / 10.0 },
            _ => Lens::Perspective { fov: 2.0 * libm::atan2(aperture / 2.0, focal_length) },
        };
        let name = prim.path().name().unwrap_or_default().to_owned();
        let (eye, forward, up) = (DVec3::ZERO, DVec3::NEG_Z, DVec3::Y);
        let is_sound = [aperture, focal_length].iter().all(|it| it.is_normal() && *it > 0.0);
        is_sound.then_some(Viewpoint { name, eye, forward, up, lens, clip: None })
    }
}
