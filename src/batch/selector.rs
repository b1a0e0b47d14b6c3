//! Picking one of a model's named things.

use crate::Result;
use crate::scene::Scene;

/// One of a model's animations, cameras or variants: by name or, failing that, by index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(String);

impl Selector {
    /// The index of the chosen one among a scene's material variants.
    ///
    /// # Errors
    /// There is no such name or index. The message lists those that there are.
    pub fn variant_of(&self, scene: &Scene) -> Result<usize> {
        self.among("variant", scene.variants().iter().map(String::as_str))
    }

    /// The variant of each of several models.
    pub(crate) fn variants_of(
        variant: Option<&Self>,
        scenes: &[Scene],
    ) -> Result<Vec<Option<usize>>> {
        match variant {
            Some(variant) => Self::in_any(scenes.iter().map(|scene| variant.variant_of(scene))),
            None => Ok(vec![None; scenes.len()]),
        }
    }

    /// What was found in each of several models. It is an error only if all lack it.
    pub(super) fn in_any(found: impl Iterator<Item = Result<usize>>) -> Result<Vec<Option<usize>>> {
        let found = Vec::from_iter(found);
        let is_in_any = found.iter().any(Result::is_ok);
        found.into_iter().map(|one| if is_in_any { Ok(one.ok()) } else { one.map(Some) }).collect()
    }

    pub(super) fn among<'a>(
        &self,
        kind: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<usize> {
        crate::error::by_name_or_index(kind, &self.0, names)
    }
}

impl From<&str> for Selector {
    fn from(name_or_index: &str) -> Self {
        Self(name_or_index.into())
    }
}
