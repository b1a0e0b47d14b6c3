//! The corners of triangles, lines and points, and the values that they refer to.

/// The index of a value that a corner does not have.
pub(crate) const ABSENT: u32 = u32::MAX;

/// A corner's index into the positions, and into each attribute's `indexed` values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Corner {
    pub position: u32,
    pub normal: u32,
    pub uv: u32,
    pub color: u32,
}

impl Corner {
    /// A corner that has only what is stored beside its position.
    pub fn at(position: u32) -> Self {
        Self { position, normal: ABSENT, uv: ABSENT, color: ABSENT }
    }
}

/// A list of corners, in which a kind of index that no corner has takes no room.
#[derive(Default)]
pub(crate) struct Corners {
    pub positions: Vec<u32>,
    pub(super) normals: Indices,
    uvs: Indices,
    colors: Indices,
}

impl Corners {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn get(&self, at: usize) -> Corner {
        Corner {
            position: self.positions[at],
            normal: self.normals.get(at),
            uv: self.uvs.get(at),
            color: self.colors.get(at),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, corner: Corner) {
        self.positions.push(corner.position);
        self.set(self.len() - 1, corner);
    }

    #[inline(always)]
    pub(super) fn set(&mut self, at: usize, corner: Corner) {
        self.positions[at] = corner.position;
        self.normals.set(at, corner.normal);
        self.uvs.set(at, corner.uv);
        self.colors.set(at, corner.color);
    }

    /// Appends `other`, with `base` added to its indices.
    pub(super) fn append(&mut self, other: &Self, base: Corner) {
        let at = self.len();
        self.positions.extend(other.positions.iter().map(|index| index + base.position));
        self.normals.append(at, &other.normals, base.normal);
        self.uvs.append(at, &other.uvs, base.uv);
        self.colors.append(at, &other.colors, base.color);
    }
}

/// One index for each corner. Those past the end are [`ABSENT`].
#[derive(Default)]
pub(super) struct Indices(Vec<u32>);

impl Indices {
    #[inline]
    fn get(&self, at: usize) -> u32 {
        self.0.get(at).copied().unwrap_or(ABSENT)
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, index: u32) {
        if let Some(slot) = self.0.get_mut(at) {
            *slot = index;
        } else if index != ABSENT {
            if self.0.len() < at {
                self.0.resize(at, ABSENT);
            }
            self.0.push(index);
        }
    }

    fn append(&mut self, at: usize, other: &Self, base: u32) {
        if !other.0.is_empty() {
            self.0.resize(at, ABSENT);
            self.0.extend(other.0.iter().map(|index| index.saturating_add(base)));
        }
    }
}

/// Normals, texture coordinates or colours.
#[derive(Default)]
pub(crate) struct Attribute<T> {
    /// In step with the positions, though it may end before they do.
    pub per_vertex: Vec<T>,
    /// What corners refer to by an index of their own.
    pub indexed: Vec<T>,
}

impl<T: Copy> Attribute<T> {
    /// Adds a value for corners to refer to, and returns its index.
    pub fn add(&mut self, value: T) -> u32 {
        self.indexed.push(value);
        (self.indexed.len() - 1) as u32
    }

    pub fn is_empty(&self) -> bool {
        self.per_vertex.is_empty() && self.indexed.is_empty()
    }

    /// The value of a corner: the one at `index`, or else its vertex's.
    #[inline]
    pub fn get(&self, index: u32, position: u32) -> Option<T> {
        self.indexed.get(index as usize).or_else(|| self.per_vertex.get(position as usize)).copied()
    }

    /// Appends `other`, whose vertices follow `vertices` earlier ones.
    pub(super) fn append(&mut self, other: &Self, vertices: usize, filler: T) {
        self.indexed.extend_from_slice(&other.indexed);
        if !other.per_vertex.is_empty() {
            self.per_vertex.resize(vertices, filler);
            self.per_vertex.extend_from_slice(&other.per_vertex);
        }
    }
}
