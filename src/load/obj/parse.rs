//! The statements of one piece of an OBJ file.

use glam::{DVec3, Vec3};

use crate::load::context::Context;
use crate::load::soup::{ABSENT, Corner, Mark, NO_COLOR, Smoothing, Soup, Words, flip_uv};
use crate::{Error, Result};

/// How many statements of some kinds a stretch of the file has.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub positions: usize,
    pub uvs: usize,
    pub normals: usize,
    pub faces: usize,
    pub objects: usize,
}

impl Tally {
    pub fn of(mut text: Words) -> Self {
        let mut tally = Self::default();
        while !text.is_done() {
            match text.word() {
                b"v" | b"V" => tally.positions += 1,
                b"vt" | b"VT" => tally.uvs += 1,
                b"vn" | b"VN" => tally.normals += 1,
                b"f" | b"F" => tally.faces += 1,
                b"o" | b"O" => tally.objects += 1,
                _ => {}
            }
            text.next_line();
        }
        tally
    }

    /// Adds `other`, and returns the tally as it was before.
    pub fn add(&mut self, other: Self) -> Self {
        let before = *self;
        self.positions += other.positions;
        self.uvs += other.uvs;
        self.normals += other.normals;
        self.faces += other.faces;
        self.objects += other.objects;
        before
    }
}

/// A statement that affects what follows it, in later pieces too.
pub(super) enum Statement<'a> {
    Object(&'a [u8]),
    Group(&'a [u8]),
    Material(&'a [u8]),
    Library(&'a [u8]),
    Smoothing(Smoothing),
}

#[derive(Default)]
pub(super) struct Piece<'a> {
    pub soup: Soup,
    pub statements: Vec<(Mark, Statement<'a>)>,
    pub unreadable: Vec<(u32, Words<'a>)>,
    before: Tally,
    total: Tally,
}

impl<'a> Piece<'a> {
    pub fn parse(
        mut text: Words<'a>,
        before: Tally,
        total: &Tally,
        context: &Context,
    ) -> Result<Self> {
        let mut piece = Self { before, total: *total, ..Self::default() };
        let mut corners = Vec::new();
        while !text.is_done() {
            let keyword = text.word();
            let line = &mut text;
            match keyword {
                b"v" | b"V" => piece.position(line),
                b"vt" | b"VT" => piece.uv(line)?,
                b"vn" | b"VN" => piece.normal(line)?,
                b"f" | b"F" | b"fo" => {
                    piece.corners(line, &mut corners)?;
                    piece.face(line, &corners, context)?;
                }
                b"l" | b"L" => {
                    piece.corners(line, &mut corners)?;
                    piece.soup.add_polyline(&corners);
                }
                b"p" | b"P" => {
                    piece.corners(line, &mut corners)?;
                    corners.iter().for_each(|&corner| piece.soup.points.push(corner));
                }
                b"surf" | b"curv" => context.warn("free-form curves and surfaces are left out"),
                _ => piece.statement(keyword, line),
            }
            text.next_line();
        }
        Ok(piece)
    }

    /// `x y z`, then perhaps a weight or a colour.
    fn position(&mut self, line: &mut Words<'a>) {
        let soup = &mut self.soup;
        let position = triple(line).unwrap_or_else(|| {
            self.unreadable.push(((self.before.positions + soup.positions.len()) as u32, *line));
            DVec3::NAN
        });
        if !line.at_line_end()
            && let Some(color) = triple(line)
        {
            soup.colors.per_vertex.resize(soup.positions.len(), NO_COLOR);
            soup.colors.per_vertex.push(color.as_vec3().extend(NO_COLOR.w));
        }
        soup.positions.push(position);
    }

    fn uv(&mut self, line: &mut Words) -> Result<()> {
        let u = line.expect_number()?;
        let v = if line.at_line_end() { 0.0 } else { line.expect_number()? };
        self.soup.uvs.add(flip_uv(u, v));
        Ok(())
    }

    fn normal(&mut self, line: &mut Words) -> Result<()> {
        let normal = triple(line).ok_or_else(|| line.expected("a number"))?;
        self.soup.normals.add(Vec3::normalize_or_zero(normal.as_vec3()));
        Ok(())
    }

    fn face(&mut self, line: &Words, corners: &[Corner], context: &Context) -> Result<()> {
        if corners.len() < 3 {
            if line.is_done() {
                return Err(line.expected("a face's third corner"));
            }
            context.warn("faces of fewer than three corners are left out");
        }
        self.soup.add_polygon(corners);
        Ok(())
    }

    /// Any number of `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    fn corners(&self, line: &mut Words, corners: &mut Vec<Corner>) -> Result<()> {
        let Self { before, total, soup, .. } = self;
        let positions = List::new(before.positions + soup.positions.len(), total.positions);
        let uvs = List::new(before.uvs + soup.uvs.indexed.len(), total.uvs);
        let normals = List::new(before.normals + soup.normals.indexed.len(), total.normals);
        corners.clear();
        while !line.at_line_end() {
            let index = line.integer().ok_or_else(|| line.expected("a vertex number"))?;
            let mut corner = Corner::at(positions.resolve(index, line, "vertex")?);
            if line.skip(b'/') {
                corner.uv = uvs.resolve_optional(line, "texture coordinate")?;
                if line.skip(b'/') {
                    corner.normal = normals.resolve_optional(line, "normal")?;
                }
            }
            corners.push(corner);
        }
        Ok(())
    }

    fn statement(&mut self, keyword: &[u8], line: &mut Words<'a>) {
        let statement = match &keyword.to_ascii_lowercase()[..] {
            b"o" => Statement::Object(line.rest()),
            b"g" => Statement::Group(line.rest()),
            b"usemtl" => Statement::Material(line.rest()),
            b"mtllib" => Statement::Library(line.rest()),
            b"s" => Statement::Smoothing(smoothing(line)),
            _ => return,
        };
        self.statements.push((self.soup.mark(), statement));
    }
}

#[inline]
fn triple(line: &mut Words) -> Option<DVec3> {
    Some(DVec3::new(line.number()?, line.number()?, line.number()?))
}

fn smoothing(line: &mut Words) -> Smoothing {
    match line.number() {
        Some(group) if group >= 1.0 => Smoothing::Group(group as u32),
        None if line.word().eq_ignore_ascii_case(b"on") => Smoothing::Group(1),
        _ => Smoothing::Flat,
    }
}

/// The positions, texture coordinates or normals that an index can refer to.
struct List {
    so_far: usize,
    total: usize,
}

impl List {
    fn new(so_far: usize, total: usize) -> Self {
        Self { so_far, total }
    }

    /// Indices count from 1, or back from the latest value.
    #[inline(always)]
    fn resolve(&self, index: i64, line: &Words, what: &str) -> Result<u32> {
        let resolved = if index < 0 { self.so_far as i64 + index } else { index - 1 };
        if (0..self.total as i64).contains(&resolved) {
            return Ok(resolved as u32);
        }
        Err(self.out_of_range(index, line, what))
    }

    #[cold]
    fn out_of_range(&self, index: i64, line: &Words, what: &str) -> Error {
        line.error(format_args!("{what} {index} is out of range: the file has {}", self.total))
    }

    /// Exporters write 0 for none, and leave indices behind when told to omit the values.
    #[inline(always)]
    fn resolve_optional(&self, line: &mut Words, what: &str) -> Result<u32> {
        match line.integer() {
            Some(index) if index != 0 && self.total > 0 => self.resolve(index, line, what),
            _ => Ok(ABSENT),
        }
    }
}
