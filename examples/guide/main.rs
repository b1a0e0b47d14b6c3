//! Draws the pictures of `docs/how-it-works.md` into the folder `guide`.
//!
//! Wherever a picture shows large pixels, they are those of a real, tiny render.

mod canvas;
mod floor;

use std::sync::Arc;

use canvas::{Canvas, Color, rgb};
use rastile::glam::{Vec2, Vec4, vec2};
use rastile::pipeline::{Antialiasing, Pipeline};
use rastile::{Result, Target, export, pool::Pool};

const INK: u32 = 0x26323e;
const RULE: u32 = 0xc4cad0;
const PALETTE: [u32; 5] = [0xf2a541, 0x4fb0c6, 0x8fc475, 0xd9809f, 0x9f92d6];
const SIZE: Vec2 = vec2(640.0, 320.0);

fn color(number: usize) -> Color {
    rgb(PALETTE[number % PALETTE.len()])
}

fn page() -> Canvas {
    Canvas::new(SIZE.x as u32 + 1, SIZE.y as u32 + 1)
}

/// The pixels that triangles get in a picture of this size, in the colours of the palette.
fn tiny(
    pipeline: &mut Pipeline,
    size: Vec2,
    triangles: &[[Vec2; 3]],
    antialiasing: Antialiasing,
) -> Result<Target> {
    let mut small = Canvas::new(size.x as u32, size.y as u32);
    triangles
        .iter()
        .enumerate()
        .for_each(|(number, corners)| small.polygon(corners, color(number)));
    small.render(pipeline, antialiasing)
}

/// A page of large pixels, with the outlines of the triangles that made them.
fn magnified(small: &Target, zoom: f32, triangles: &[[Vec2; 3]]) -> Canvas {
    let mut page = page();
    page.magnify(small, zoom);
    page.grid(vec2(small.width() as f32, small.height() as f32) * zoom, zoom, 1.0, rgb(RULE));
    triangles.iter().for_each(|corners| page.outline(&corners.map(|it| it * zoom), 1.5, rgb(INK)));
    page
}

/// The top left corner of each cell of a grid, row by row.
fn cells(size: Vec2) -> impl Iterator<Item = Vec2> {
    (0..size.y as u32).flat_map(move |y| (0..size.x as u32).map(move |x| vec2(x as f32, y as f32)))
}

/// For each pixel of a [`tiny`] picture, the triangle that it shows.
fn owners(small: &Target) -> Vec<Option<usize>> {
    let owner = |pixel: Vec4| (0..PALETTE.len()).find(|&n| color(n).abs_diff_eq(pixel, 0.01));
    small.to_float_image().pixels().map(|pixel| owner(pixel.0.into())).collect()
}

/// From above: the eye at the left, the view, and a triangle that crosses the near plane.
fn clipping() -> Canvas {
    let (mut page, eye, near) = (page(), vec2(110.0, 160.0), 240.0);
    let side = |x: f32, sign: f32| vec2(x, eye.y + sign * 0.29 * (x - eye.x));
    let view = [side(near, -1.0), side(620.0, -1.0), side(620.0, 1.0), side(near, 1.0)];
    page.polygon(&view, rgb(0xeef1f4));
    let [behind, b, c] = [vec2(50.0, 240.0), vec2(400.0, 30.0), vec2(540.0, 230.0)];
    let cut = |inside: Vec2| inside.lerp(behind, (inside.x - near) / (inside.x - behind.x));
    page.polygon(&[cut(b), b, c], color(0));
    page.polygon(&[cut(b), c, cut(c)], color(1));
    page.outline(&[eye, view[1], view[2]], 1.0, rgb(0x8a949e));
    page.line(vec2(near, 10.0), vec2(near, 310.0), 2.0, rgb(0x8a949e));
    page.outline(&[behind, b, c], 1.5, rgb(INK));
    [eye, cut(b), cut(c)].into_iter().for_each(|point| page.dot(point, 5.0, rgb(INK)));
    page
}

/// With 4 steps to a pixel in place of 256, so that they show.
fn snapping() -> Canvas {
    let (mut page, step) = (page(), 40.0);
    let exact = [vec2(62.0, 223.0), vec2(343.0, 57.0), vec2(583.0, 262.0)];
    let snapped = exact.map(|corner| (corner / step).round() * step);
    page.polygon(&snapped, color(0));
    page.grid(SIZE, step, 1.0, rgb(RULE));
    page.grid(SIZE, 4.0 * step, 2.0, rgb(0x8a949e));
    page.outline(&exact, 1.5, rgb(INK));
    for (from, to) in exact.into_iter().zip(snapped) {
        page.line(from, to, 2.0, rgb(0xc0392b));
        page.dot(to, 5.0, rgb(0xc0392b));
    }
    page
}

/// Three triangles whose shared edges run right through pixel centres.
fn fill_rule(pipeline: &mut Pipeline) -> Result<Canvas> {
    let [a, b, c, d, e] =
        [(1.5, 1.5), (8.5, 1.5), (8.5, 8.5), (18.5, 3.5), (2.5, 8.5)].map(Vec2::from);
    let (triangles, zoom) = ([[a, b, c], [b, d, c], [a, c, e]], 32.0);
    let small = tiny(pipeline, SIZE / zoom, &triangles, Antialiasing::None)?;
    let mut page = magnified(&small, zoom, &triangles);
    cells(SIZE / zoom).for_each(|pixel| page.dot((pixel + 0.5) * zoom, 2.5, rgb(INK)));
    Ok(page)
}

/// The tiles whose bins get a triangle, and the blocks in which it covers anything.
fn tiles(pipeline: &mut Pipeline) -> Result<Canvas> {
    let corners = [vec2(100.0, 215.0), vec2(290.0, 80.0), vec2(490.0, 245.0)];
    let pixels = owners(&tiny(pipeline, SIZE, &[corners], Antialiasing::None)?);
    let mut page = page();
    let first = (corners.into_iter().fold(SIZE, Vec2::min) / 64.0).floor() * 64.0;
    let end = (corners.into_iter().fold(Vec2::ZERO, Vec2::max) / 64.0).ceil() * 64.0;
    page.rectangle(first, end - first, rgb(0xdcedf2));
    for block in cells(SIZE / 4.0).map(|block| block * 4.0) {
        let covered = |pixel: Vec2| pixels[(pixel.y * SIZE.x + pixel.x) as usize].is_some();
        if cells(Vec2::splat(4.0)).any(|within| covered(block + within)) {
            page.rectangle(block + 1.0, Vec2::splat(3.0), color(0));
        }
    }
    page.grid(SIZE, 64.0, 1.0, rgb(0x8a949e));
    page.outline(&corners, 1.5, rgb(INK));
    Ok(page)
}

/// Triangles from far to near: how often each pixel passes the depth test, and who owns it.
fn visibility() -> Canvas {
    let triangles = [
        [(20.0, 40.0), (300.0, 20.0), (130.0, 300.0)],
        [(10.0, 170.0), (230.0, 50.0), (290.0, 260.0)],
        [(90.0, 20.0), (270.0, 170.0), (60.0, 280.0)],
        [(70.0, 120.0), (220.0, 110.0), (170.0, 240.0)],
    ];
    let mut page = page();
    for (number, corners) in triangles.into_iter().map(|it| it.map(Vec2::from)).enumerate() {
        page.polygon(&corners, rgb(INK).with_w(0.45));
        page.polygon(&corners.map(|corner| corner + vec2(330.0, 0.0)), color(number));
    }
    page
}

/// Small triangles in 4×4 blocks, and their pixels as rows of sixteen lanes.
fn lanes(pipeline: &mut Pipeline) -> Result<Canvas> {
    let points = [(0.6, 5.2), (5.8, 0.7), (6.6, 7.0), (13.4, 2.1), (15.2, 10.6), (3.0, 11.4)];
    let [a, b, c, d, e, f] = points.map(Vec2::from);
    let (triangles, size, zoom) =
        ([[a, b, c], [b, d, c], [d, e, c], [c, e, f], [a, c, f]], vec2(16.0, 12.0), 20.0);
    let small = tiny(pipeline, size, &triangles, Antialiasing::None)?;
    let mut page = magnified(&small, zoom, &triangles);
    page.grid(size * zoom, 4.0 * zoom, 2.0, rgb(0x8a949e));
    let mut fragments: Vec<usize> = owners(&small).into_iter().flatten().collect();
    fragments.sort_unstable();
    for (index, lane) in cells(vec2(16.0, fragments.len().div_ceil(16) as f32)).enumerate() {
        let fill = fragments.get(index).map_or(rgb(0xe4e8ec), |&owner| color(owner));
        page.rectangle(vec2(368.0, 8.0) + lane * vec2(17.0, 34.0), Vec2::splat(16.0), fill);
    }
    Ok(page)
}

/// The four samples of each pixel, over their mean.
fn resolve(pipeline: &mut Pipeline) -> Result<Canvas> {
    let (corners, zoom) = ([vec2(0.4, 4.3), vec2(3.6, 0.4), vec2(9.7, 3.6)], 64.0);
    let small = tiny(pipeline, SIZE / zoom, &[corners], Antialiasing::Msaa4)?;
    let mut page = magnified(&small, zoom, &[corners]);
    for offset in
        [(6.0, 2.0), (14.0, 6.0), (2.0, 10.0), (10.0, 14.0)].map(|it| Vec2::from(it) / 16.0)
    {
        // Moving the triangle brings this sample to the centre of its pixel.
        let moved = corners.map(|corner| corner + 0.5 - offset);
        let covered = owners(&tiny(pipeline, SIZE / zoom, &[moved], Antialiasing::None)?);
        for (pixel, owner) in cells(SIZE / zoom).zip(covered) {
            page.dot((pixel + offset) * zoom, 4.5, rgb(INK));
            if owner.is_none() {
                page.dot((pixel + offset) * zoom, 3.3, Color::ONE);
            }
        }
    }
    Ok(page)
}

/// A sketch of four threads over time. Whichever is free takes the next task.
fn pool() -> Canvas {
    let mut page = Canvas::new(640, 160);
    let geometry = (0..12).map(|task| 24.0 + (task * 7 % 5) as f32 * 4.0);
    let tiles = (0..52).map(|tile| [8.0, 14.0, 80.0, 62.0, 30.0, 9.0][tile * 5 % 11 % 6]);
    let mut start = 10f32;
    for (stage, tasks) in [geometry.collect::<Vec<f32>>(), tiles.collect()].into_iter().enumerate()
    {
        let mut free = [start; 4];
        for length in tasks {
            let thread = (0..4).min_by(|&a, &b| free[a].total_cmp(&free[b])).unwrap_or(0);
            let corner = vec2(free[thread], 14.0 + 35.0 * thread as f32);
            page.rectangle(corner, vec2(length - 2.0, 27.0), color(1 - stage));
            free[thread] += length;
        }
        start = free.into_iter().fold(0.0, f32::max) + 4.0;
        page.line(vec2(start - 3.0, 4.0), vec2(start - 3.0, 156.0), 2.0, rgb(INK));
    }
    page
}

fn main() -> Result<()> {
    let pipeline = &mut Pipeline::new(Arc::new(Pool::default()));
    let save = |name, target: Target| export::save(&target.to_image(), format!("guide/{name}.png"));
    for (name, page) in [
        ("clipping", clipping()),
        ("snapping", snapping()),
        ("fill-rule", fill_rule(pipeline)?),
        ("tiles", tiles(pipeline)?),
        ("visibility", visibility()),
        ("lanes", lanes(pipeline)?),
        ("resolve", resolve(pipeline)?),
        ("pool", pool()),
    ] {
        save(name, page.render(pipeline, Antialiasing::Msaa8)?)?;
    }
    save("perspective", floor::perspective(pipeline)?)?;
    save("mipmaps", floor::mipmaps(pipeline)?)
}
