//! Small glTF files, written in memory.

use std::f32::consts::{PI, TAU};

use rastile::glam::{Vec2, Vec3, vec2, vec3};
use rastile::image::{ImageFormat, RgbaImage};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::Model;
use serde_json::{Value, json};

/// Unindexed vertices.
#[derive(Clone, Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<[f32; 4]>,
}

const SQUARE: [Vec2; 6] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::ZERO, Vec2::ONE, Vec2::X];

impl Shape {
    /// A rectangle that reaches `right` and `up` from its middle, and faces their cross product.
    pub fn panel(middle: Vec3, right: Vec3, up: Vec3) -> Self {
        let corner = |uv: Vec2| middle + right * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
        let normals = vec![right.cross(up).normalize(); 6];
        Self { positions: SQUARE.map(corner).into(), normals, uvs: SQUARE.into(), colors: vec![] }
    }

    /// A square around the Z axis that faces +Z.
    pub fn square(z: f32, reach: f32) -> Self {
        Self::panel(Vec3::Z * z, Vec3::X * reach, Vec3::Y * reach)
    }

    pub fn ball(middle: Vec3, radius: f32) -> Self {
        let cells = (0..48 * 24).map(|cell| vec2((cell % 48) as f32, (cell / 48) as f32));
        let uvs: Vec<Vec2> = cells
            .flat_map(|cell| SQUARE.map(|corner| (cell + corner) / vec2(48.0, 24.0)))
            .collect();
        let normal = |uv: &Vec2| {
            let (around, down) = (Vec2::from_angle(uv.x * TAU), Vec2::from_angle(uv.y * PI));
            vec3(around.y * down.y, down.x, around.x * down.y)
        };
        let normals: Vec<Vec3> = uvs.iter().map(normal).collect();
        let positions = normals.iter().map(|&normal| middle + normal * radius).collect();
        Self { positions, normals, uvs, colors: vec![] }
    }

    /// A closed cube around the origin, which faces inward.
    pub fn room(reach: f32) -> Self {
        let walls = (0..6).map(|wall| {
            let [out, right, up] = [0, 1, 2].map(|next| Vec3::AXES[(wall + next) % 3] * reach);
            if wall < 3 { Self::panel(out, up, right) } else { Self::panel(-out, right, up) }
        });
        walls.fold(Self::default(), Self::join)
    }

    /// The same, facing outward.
    pub fn cube(reach: f32) -> Self {
        let mut cube = Self::room(reach);
        cube.positions.iter_mut().for_each(|position| *position = -*position);
        cube
    }

    pub fn moved(mut self, by: Vec3) -> Self {
        self.positions.iter_mut().for_each(|position| *position += by);
        self
    }

    pub fn painted(self, color: [f32; 4]) -> Self {
        Self { colors: vec![color; self.positions.len()], ..self }
    }

    pub fn join(mut self, other: Self) -> Self {
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.uvs.extend(other.uvs);
        self.colors.extend(other.colors);
        self
    }
}

pub struct Gltf {
    json: Value,
    bytes: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}),
            bytes: vec![],
        }
    }

    pub fn with(mut self, shape: Shape, material: Value) -> Self {
        let mut attributes = json!({});
        let lists: [(&str, &[f32], usize); 4] = [
            ("POSITION", bytemuck::cast_slice(&shape.positions), 3),
            ("NORMAL", bytemuck::cast_slice(&shape.normals), 3),
            ("TEXCOORD_0", bytemuck::cast_slice(&shape.uvs), 2),
            ("COLOR_0", bytemuck::cast_slice(&shape.colors), 4),
        ];
        for (name, values, width) in lists.into_iter().filter(|list| !list.1.is_empty()) {
            attributes[name] = self.accessor(values, width).into();
        }
        let primitive =
            json!({"attributes": attributes, "material": self.push("materials", material)});
        let mesh = self.push("meshes", json!({"primitives": [primitive]}));
        let node = self.push("nodes", json!({"mesh": mesh}));
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(node.into());
        self
    }

    /// Adds the next texture: one row of texels, unfiltered.
    pub fn with_texture(self, texels: &[[u8; 4]]) -> Self {
        let image = RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
        self.with_image(&image, json!({"magFilter": 9728, "minFilter": 9728}))
    }

    pub fn with_image(mut self, image: &RgbaImage, sampler: Value) -> Self {
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).unwrap();
        let view = self.view(png.get_ref());
        let source = self.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        let sampler = self.push("samplers", sampler);
        self.push("textures", json!({"source": source, "sampler": sampler}));
        self
    }

    pub fn accessor(&mut self, values: &[f32], width: usize) -> usize {
        let shape = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
        let accessor = json!({
            "bufferView": self.view(bytemuck::cast_slice(values)), "componentType": 5126,
            "count": values.len() / width, "type": shape,
        });
        self.push("accessors", accessor)
    }

    /// Adds an animation that holds what a JSON pointer names at one value.
    pub fn animating(mut self, pointer: &str, value: &[f32]) -> Self {
        let (input, output) = (self.accessor(&[0.0], 1), self.accessor(value, value.len()));
        let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
        let channel =
            json!({"sampler": 0, "target": {"path": "pointer", "extensions": extensions}});
        let sampler = json!({"input": input, "output": output});
        self.push("animations", json!({"channels": [channel], "samplers": [sampler]}));
        self
    }

    pub fn edit(mut self, change: impl FnOnce(&mut Value)) -> Self {
        change(&mut self.json);
        self
    }

    pub fn model(mut self) -> Model {
        self.push("buffers", json!({"byteLength": self.bytes.len()}));
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let number = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", number(2), number(28 + text.len() + self.bytes.len())].concat();
        let chunk = |name: &[u8], bytes: &[u8]| [&number(bytes.len()), name, bytes].concat();
        let file = [header, chunk(b"JSON", &text), chunk(b"BIN\0", &self.bytes)].concat();
        let pool = Pool::new(1).unwrap();
        Model::new(Loader::new(&pool).model_from_bytes(&file, "test.glb").unwrap(), &pool).unwrap()
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let list = list.as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }
}

pub fn single(shape: Shape, material: Value) -> Model {
    Gltf::new().with(shape, material).model()
}

pub fn pbr(color: [f32; 3], metallic: f32, roughness: f32) -> Value {
    json!({"pbrMetallicRoughness": {
        "baseColorFactor": [color[0], color[1], color[2], 1.0],
        "metallicFactor": metallic, "roughnessFactor": roughness,
    }})
}

/// Adds `KHR_materials_<name>`.
pub fn extended(mut material: Value, name: &str, fields: Value) -> Value {
    material["extensions"][format!("KHR_materials_{name}")] = fields;
    material
}

/// Lambert's surface, with no gloss at all.
pub fn matte(grey: f32) -> Value {
    extended(pbr([grey; 3], 0.0, 1.0), "specular", json!({"specularFactor": 0}))
}

pub fn unlit(color: [f32; 3]) -> Value {
    extended(pbr(color, 0.0, 1.0), "unlit", json!({}))
}

pub fn blended(mut material: Value, alpha: f32) -> Value {
    material["alphaMode"] = "BLEND".into();
    material["pbrMetallicRoughness"]["baseColorFactor"][3] = alpha.into();
    material
}

pub fn glass(color: [f32; 3], roughness: f32) -> Value {
    extended(pbr(color, 0.0, roughness), "transmission", json!({"transmissionFactor": 1}))
}

/// A material for each extension that changes how light is reflected, on top of `base`.
pub fn layers(base: &Value) -> Vec<(&'static str, Value)> {
    let clear = extended(base.clone(), "transmission", json!({"transmissionFactor": 0.9}));
    let solid = extended(clear.clone(), "volume", json!({"thicknessFactor": 1}));
    let layers = [
        (base, "ior", json!({"ior": 2.2})),
        (base, "specular", json!({"specularFactor": 0.6, "specularColorFactor": [3, 3, 3]})),
        (base, "clearcoat", json!({"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.2})),
        (base, "sheen", json!({"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5})),
        (base, "anisotropy", json!({"anisotropyStrength": 0.8, "anisotropyRotation": 1})),
        (base, "iridescence", json!({"iridescenceFactor": 1})),
        (base, "transmission", json!({"transmissionFactor": 1})),
        (&clear, "volume", json!({"thicknessFactor": 1})),
        (&solid, "dispersion", json!({"dispersion": 5})),
        (
            base,
            "pbrSpecularGlossiness",
            json!({"specularFactor": [0.3, 0.3, 0.3], "glossinessFactor": 0.6}),
        ),
    ];
    layers.map(|(under, name, fields)| (name, extended(under.clone(), name, fields))).into()
}
