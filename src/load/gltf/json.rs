//! The JSON document, as far as it is used. Nothing in it has been checked yet.

use std::collections::BTreeMap;

use super::json_types::objects;
pub use super::json_types::{Link, Whole};
use super::material_json::{Image, Material, Sampler, Texture};

pub type Attributes = BTreeMap<String, Link>;

objects! {
    Header { asset: Option<Asset> }
    Asset { version: Option<serde_json::Value> }
    Named { name: Option<String> }

    Document {
        asset: Option<Asset>,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: DocumentExtensions,
        scene: Link,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
    }
    DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")] lights: Lights,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Lights { lights: Vec<Light> }
    Variants { variants: Vec<Named> }

    Buffer { uri: Option<String> }
    BufferView {
        buffer: Link,
        byte_offset: Whole,
        byte_length: Whole,
        byte_stride: Whole,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: Link,
        byte_offset: Whole,
        byte_length: Whole,
        byte_stride: Whole,
        count: Whole,
        mode: String,
        filter: Option<String>,
    }
    #[derive(PartialEq, Eq, Hash)]
    Accessor {
        buffer_view: Link,
        byte_offset: Whole,
        component_type: Whole,
        normalized: bool,
        count: Whole,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Sparse>,
    }
    #[derive(PartialEq, Eq, Hash)]
    Sparse { count: Whole, indices: SparsePart, values: SparsePart }
    #[derive(PartialEq, Eq, Hash)]
    SparsePart { buffer_view: Link, byte_offset: Whole, component_type: Whole }

    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32> }
    #[derive(PartialEq, Eq, Hash)]
    Primitive {
        attributes: Attributes,
        indices: Link,
        material: Link,
        mode: Option<Whole>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    #[derive(PartialEq, Eq, Hash)]
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")] variants: Mappings,
    }
    #[derive(PartialEq, Eq, Hash)]
    Draco { buffer_view: Link, attributes: Attributes }
    #[derive(PartialEq, Eq, Hash)]
    Mappings { mappings: Vec<Mapping> }
    #[derive(PartialEq, Eq, Hash)]
    Mapping { material: Link, variants: Vec<Link> }

    Scene { name: Option<String>, nodes: Vec<Link> }
    Node {
        name: Option<String>,
        children: Vec<Link>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
        mesh: Link,
        skin: Link,
        camera: Link,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] light: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    NodeLight { light: Link }
    Instancing { attributes: Attributes }
    Visibility { visible: Option<bool> }
    Skin { joints: Vec<Link>, inverse_bind_matrices: Link }

    Light {
        #[serde(rename = "type")] kind: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
    }
    Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32> }
    Camera { name: Option<String>, perspective: Option<Frustum>, orthographic: Option<Frustum> }
    Frustum { yfov: f64, ymag: f64, znear: Option<f64>, zfar: Option<f64> }

    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Curve> }
    Channel { sampler: Link, target: Target }
    Target { node: Link, path: String, extensions: TargetExtensions }
    TargetExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Pointer }
    Pointer { pointer: String }
    Curve { input: Link, output: Link, interpolation: Option<String> }
}

impl Document {
    /// The JSON pointers of all animations.
    pub fn pointers(&self) -> impl Iterator<Item = &str> {
        let channels = self.animations.iter().flat_map(|animation| &animation.channels);
        channels.map(|channel| channel.target.extensions.pointer.pointer.as_str())
    }
}

impl Node {
    pub fn is_hidden(&self) -> bool {
        self.extensions.visibility.visible == Some(false)
    }
}
