//! What the JSON document is built from: numbers, indices and objects.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::{Error, Result};

/// A whole number, which glTF allows to be written as `12.0` or `1.2e1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Whole(pub usize);

/// An index into one of the document's arrays. Exporters write `null` or -1 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Link(pub Option<usize>);

fn whole<E: serde::de::Error>(number: f64) -> Result<usize, E> {
    let whole = number as usize;
    let complaint = || E::custom(format!("{number} is not a count or an index"));
    (whole as f64 == number).then_some(whole).ok_or_else(complaint)
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = Option::<f64>::deserialize(input)?;
        whole(number.ok_or_else(|| D::Error::custom("a number is missing"))?).map(Self)
    }
}

impl<'de> Deserialize<'de> for Link {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = Option::<f64>::deserialize(input)?.filter(|&number| number != -1.0);
        number.map(whole).transpose().map(Self)
    }
}

impl Link {
    /// The index and its entry in `list`, whose entries are each called `kind`.
    pub fn follow<'a, T>(self, list: &'a [T], kind: &str) -> Result<Option<(usize, &'a T)>> {
        let Some(index) = self.0 else { return Ok(None) };
        let missing = || format!("{kind} {index} does not exist: the file has {}", list.len());
        Ok(Some((index, list.get(index).ok_or_else(|| Error::malformed(missing()))?)))
    }

    /// Like [`follow`](Self::follow), for a link that must be there.
    pub fn require<'a, T>(self, list: &'a [T], kind: &str) -> Result<(usize, &'a T)> {
        self.follow(list, kind)?.ok_or_else(|| Error::malformed(format!("no {kind} is named")))
    }
}

/// Declares JSON objects whose members are all optional and named in camel case.
macro_rules! objects {
    ($($(#[$outer:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, serde::Deserialize)]
        $(#[$outer])*
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub struct $name { $($(#[$attribute])* pub $field: $type),* }
    )*};
}
pub(super) use objects;
