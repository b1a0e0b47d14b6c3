//! What the properties of vertices, faces and edges mean.

use glam::{DVec3, Vec4};

use super::body::Body;
use super::header::{Element, Property, Type};
use super::splats;
use crate::load::soup::{ABSENT, Corner, Soup, Style, flip_uv};
use crate::{Error, Result};

/// Where a record's numbers go. Each name is the first of as many slots as it has parts.
mod slot {
    pub const POSITION: usize = 0;
    pub const NORMAL: usize = 3;
    pub const UV: usize = 6;
    pub const COLOR: usize = 8;
    pub const ALPHA: usize = 11;
    pub const ENDS: usize = 12;
    pub const TEXTURE: usize = 14;
    pub const INDEX_LIST: usize = 15;
    pub const UV_LIST: usize = 16;
    pub const PACKED_POSITION: usize = 17;
    pub const PACKED_COLOR: usize = 18;
    pub const UNUSED: usize = 19;
}

/// The value of the first spherical harmonic, in which Gaussian splats store their colour.
const HARMONIC_0: f64 = 0.282_094_791_773_878_14;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Vertex,
    Face,
    Strips,
    Edge,
}

/// A property, its slot, and the line that takes its value to that slot's range.
struct Field {
    kind: Type,
    length: Option<Type>,
    slot: usize,
    scale: f64,
    offset: f64,
}

impl Field {
    fn new(&Property { ref name, kind, length }: &Property) -> Self {
        let slot = match (name.strip_prefix("diffuse_").unwrap_or(name), length) {
            ("vertex_indices" | "vertex_index", Some(_)) => slot::INDEX_LIST,
            ("texcoord", Some(_)) => slot::UV_LIST,
            (_, Some(_)) => slot::UNUSED,
            (name, None) => scalar_slot(name),
        };
        let (scale, offset) = match (slot, kind) {
            _ if name.starts_with("f_dc_") => (HARMONIC_0, 0.5),
            (slot::COLOR..=slot::ALPHA, Type::F32 | Type::F64) => (1.0, 0.0),
            (slot::COLOR..=slot::ALPHA, Type::U16) => (1.0 / 65535.0, 0.0),
            (slot::COLOR..=slot::ALPHA, _) => (1.0 / 255.0, 0.0),
            _ => (1.0, 0.0),
        };
        Self { kind, length, slot, scale, offset }
    }
}

fn scalar_slot(name: &str) -> usize {
    match name {
        "x" => slot::POSITION,
        "y" => slot::POSITION + 1,
        "z" => slot::POSITION + 2,
        "nx" | "normal_x" => slot::NORMAL,
        "ny" | "normal_y" => slot::NORMAL + 1,
        "nz" | "normal_z" => slot::NORMAL + 2,
        "s" | "u" | "texture_u" | "texture_s" => slot::UV,
        "t" | "v" | "texture_v" | "texture_t" => slot::UV + 1,
        "red" | "r" | "f_dc_0" => slot::COLOR,
        "green" | "g" | "f_dc_1" => slot::COLOR + 1,
        "blue" | "b" | "f_dc_2" => slot::COLOR + 2,
        "alpha" => slot::ALPHA,
        "vertex1" => slot::ENDS,
        "vertex2" => slot::ENDS + 1,
        "packed_position" => slot::PACKED_POSITION,
        "packed_color" => slot::PACKED_COLOR,
        "texnumber" => slot::TEXTURE,
        _ => slot::UNUSED,
    }
}

/// How to read the records of one element.
pub(super) struct Layout {
    pub role: Role,
    fields: Vec<Field>,
    has: [bool; slot::UNUSED + 1],
    is_splat: bool,
}

/// What indices may refer to.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    pub vertices: usize,
    pub textures: usize,
}

#[derive(Default)]
struct Record {
    numbers: [f64; slot::UNUSED + 1],
    indices: Vec<f64>,
    uvs: Vec<f64>,
    corners: Vec<Corner>,
}

impl Layout {
    /// `None` for an element that holds nothing to draw.
    pub fn of(element: &Element) -> Result<Option<Self>> {
        let (role, needed, names): (_, &[usize], _) = match element.name.as_str() {
            _ if element.count == 0 => return Ok(None),
            "vertex" => (Role::Vertex, &[slot::POSITION, slot::POSITION + 1], "x and y"),
            "face" => (Role::Face, &[slot::INDEX_LIST], "vertex_indices"),
            "tristrips" => (Role::Strips, &[slot::INDEX_LIST], "vertex_indices"),
            "edge" => (Role::Edge, &[slot::ENDS, slot::ENDS + 1], "vertex1 and vertex2"),
            _ => return Ok(None),
        };
        let fields: Vec<_> = element.properties.iter().map(Field::new).collect();
        let has = std::array::from_fn(|slot| fields.iter().any(|field| field.slot == slot));
        let is_splat = fields.iter().any(|field| field.offset != 0.0);
        match needed.iter().all(|&slot| has[slot])
            || role == Role::Vertex && has[slot::PACKED_POSITION]
        {
            true => Ok(Some(Self { role, fields, has, is_splat })),
            false if role == Role::Edge => Ok(None),
            false => {
                Err(Error::malformed(format!("a {} needs {names}", element.name)).at("header"))
            }
        }
    }

    /// Whether these are compressed splats, whose positions and colours are read as fractions.
    pub fn is_packed(&self) -> bool {
        self.role == Role::Vertex && self.has[slot::PACKED_POSITION] && !self.has[slot::POSITION]
    }

    pub fn has_16_bit_colors(&self) -> bool {
        self.fields.iter().any(|field| field.slot == slot::COLOR && field.kind == Type::U16)
    }

    /// Reads `count` records.
    pub fn read(&self, mut body: impl Body, count: usize, totals: Totals) -> Result<Soup> {
        let mut soup = Soup::default();
        let mut record = Record::default();
        record.numbers[slot::ALPHA] = f64::NAN;
        for _ in 0..count {
            self.read_record(&mut body, &mut record)?;
            match self.role {
                Role::Vertex if self.is_packed() => self.add_splat(&record, &mut soup),
                Role::Vertex => self.add_vertex(&record, &mut soup),
                _ => self.add_element(&mut record, &mut soup, totals).map_err(|c| body.error(c))?,
            }
            body.end_record();
        }
        Ok(soup)
    }

    #[inline]
    fn read_record(&self, body: &mut impl Body, record: &mut Record) -> Result<()> {
        record.indices.clear();
        record.uvs.clear();
        for field in &self.fields {
            let Some(length) = field.length else {
                record.numbers[field.slot] = body.number(field.kind)? * field.scale + field.offset;
                continue;
            };
            for _ in 0..body.length(length)? {
                let number = body.number(field.kind)?;
                match field.slot {
                    slot::INDEX_LIST => record.indices.push(number),
                    slot::UV_LIST => record.uvs.push(number),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn add_vertex(&self, record: &Record, soup: &mut Soup) {
        let numbers = &record.numbers;
        soup.positions.push(DVec3::from_slice(&numbers[slot::POSITION..]));
        if self.has[slot::NORMAL] {
            let normal = DVec3::from_slice(&numbers[slot::NORMAL..]).as_vec3();
            soup.normals.per_vertex.push(normal.normalize_or_zero());
        }
        if self.has[slot::UV] && self.has[slot::UV + 1] {
            soup.uvs.per_vertex.push(flip_uv(numbers[slot::UV], numbers[slot::UV + 1]));
        }
        soup.colors.per_vertex.extend(self.color(record));
    }

    fn add_splat(&self, record: &Record, soup: &mut Soup) {
        let word = |slot: usize| record.numbers[slot] as i64 as u32;
        soup.positions.push(splats::position_fractions(word(slot::PACKED_POSITION)));
        if self.has[slot::PACKED_COLOR] {
            soup.colors.per_vertex.push(splats::color_fractions(word(slot::PACKED_COLOR)));
        }
    }

    fn color(&self, record: &Record) -> Option<Vec4> {
        (self.has[slot::COLOR] && self.has[slot::COLOR + 2]).then(|| {
            let color =
                Vec4::from_array([0, 1, 2, 3].map(|i| record.numbers[slot::COLOR + i] as f32));
            // A splat may be far brighter than white, which must not look like a scale of 255.
            if self.is_splat { color.min(Vec4::ONE) } else { color }
        })
    }

    fn add_element(
        &self,
        record: &mut Record,
        soup: &mut Soup,
        totals: Totals,
    ) -> Result<(), String> {
        let color = self.color(record).map_or(ABSENT, |color| soup.colors.add(color));
        let corner = |&index: &f64| {
            if (index as usize) < totals.vertices && f64::from(index as u32) == index {
                return Ok(Corner { color, ..Corner::at(index as u32) });
            }
            Err(format!("vertex {index} is out of range: the file has {}", totals.vertices))
        };
        let Record { numbers, indices, uvs, corners } = record;
        if self.has[slot::TEXTURE] {
            let material = (numbers[slot::TEXTURE] as usize).min(totals.textures.saturating_sub(1));
            soup.restyle(soup.mark(), Style { material, ..Style::default() });
        }
        match self.role {
            Role::Edge => {
                soup.add_polyline(&[
                    corner(&numbers[slot::ENDS])?,
                    corner(&numbers[slot::ENDS + 1])?,
                ]);
            }
            Role::Strips => {
                for strip in indices.split(|&index| index == -1.0) {
                    for (place, three) in strip.windows(3).enumerate() {
                        let (a, b) = (&three[place % 2], &three[1 - place % 2]);
                        soup.add_polygon(&[corner(a)?, corner(b)?, corner(&three[2])?]);
                    }
                }
            }
            _ => {
                corners.clear();
                for index in indices.iter() {
                    corners.push(corner(index)?);
                }
                for (corner, &[u, v]) in corners.iter_mut().zip(uvs.as_chunks().0) {
                    corner.uv = soup.uvs.add(flip_uv(u, v));
                }
                if corners.len() == 2 {
                    soup.add_polyline(corners)
                } else {
                    soup.add_polygon(corners)
                }
            }
        }
        Ok(())
    }
}
