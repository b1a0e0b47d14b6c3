//! Reads STL, binary or text. Stored normals are ignored: facets are flat, and lit on both sides.

mod binary;
mod facets;
mod text;

use super::context::Context;
use super::repair;
use super::soup::{Mark, Smoothing, Soup, Style, Words, head};
use crate::Result;
use crate::scene::Scene;
pub(super) use binary::has_exact_length;

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let mut soup = Soup::default();
    soup.restyle(Mark::default(), Style { smoothing: Smoothing::Flat, ..Style::default() });
    let mut names = Vec::new();
    if !has_exact_length(bytes) && is_text(bytes) {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        names.push(text::read(Words::new(text.as_bytes()), &mut soup, context)?);
    } else {
        binary::read(bytes, &mut soup, context)?;
    }
    let mut scene = Scene { materials: vec![soup.default_material()], ..Scene::default() };
    soup.add_to(&mut scene, &names, context)?;
    repair::finish(&mut scene, context)?;
    Ok(scene)
}

/// A binary header may start with `solid` too, but the numbers after it hold control characters.
fn is_text(bytes: &[u8]) -> bool {
    head(bytes).chars().take(134).all(|letter| letter >= '\t')
}
