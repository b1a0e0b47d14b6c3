//! File names with places for a model's name and a view's number.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// A path such as `thumbs/{name}-{frame}.png`. [`Output`](super::Output) lists the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Template(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(OsString),
    Name,
    Extension,
    Folder,
    Frame { digits: usize },
}

/// What a model puts into a template.
pub(super) struct Fields<'a> {
    pub name: &'a OsStr,
    pub extension: &'a OsStr,
    pub folder: &'a Path,
}

impl Template {
    /// Finds the fields in a path.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let Some(mut rest) = path.as_ref().to_str() else {
            return Self(vec![Piece::Text(path.as_ref().into())]);
        };
        let mut pieces = Vec::new();
        while let Some((before, field, after)) = next_field(rest) {
            pieces.extend([Piece::Text(before.into()), field]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Self(pieces)
    }

    pub fn tells_models_apart(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Name | Piece::Extension | Piece::Folder))
    }

    pub fn tells_frames_apart(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Frame { .. }))
    }

    /// Whether the numbers of this many views all come out equally wide.
    pub fn pads(&self, views: usize) -> bool {
        self.0.iter().all(|piece| match piece {
            Piece::Frame { digits } => views <= 10usize.pow(*digits as u32),
            _ => true,
        })
    }

    /// The template with `text` in place of the view's number.
    pub fn with_frame_as(&self, text: &str) -> Self {
        let fixed = |piece: &Piece| match piece {
            Piece::Frame { .. } => Piece::Text(text.into()),
            other => other.clone(),
        };
        Self(self.0.iter().map(fixed).collect())
    }

    pub fn fill(&self, model: &Fields, frame: usize) -> PathBuf {
        let mut path = OsString::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => path.push(text),
                Piece::Name => path.push(model.name),
                Piece::Extension => path.push(model.extension),
                // An empty folder would turn `{dir}/{name}` into an absolute path.
                Piece::Folder if model.folder.as_os_str().is_empty() => path.push("."),
                Piece::Folder => path.push(model.folder),
                Piece::Frame { digits } => path.push(format!("{frame:0digits$}")),
            }
        }
        Path::new(&path).components().collect()
    }

    /// The path as it was typed.
    pub fn text(&self) -> PathBuf {
        let (name, extension) = ("{name}".as_ref(), "{ext}".as_ref());
        self.with_frame_as("{frame}").fill(&Fields { name, extension, folder: "{dir}".as_ref() }, 0)
    }
}

/// Splits text around its first field.
fn next_field(text: &str) -> Option<(&str, Piece, &str)> {
    text.match_indices('{').find_map(|(start, _)| {
        let (inside, after) = text[start + 1..].split_once('}')?;
        let field = match inside {
            "name" => Piece::Name,
            "ext" => Piece::Extension,
            "dir" => Piece::Folder,
            "frame" => Piece::Frame { digits: 4 },
            _ => {
                let digits = inside.strip_prefix("frame:")?.parse().ok()?;
                (digits <= 9).then_some(Piece::Frame { digits })?
            }
        };
        Some((&text[..start], field, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str, name: &str, folder: &str) -> PathBuf {
        let model =
            Fields { name: name.as_ref(), extension: "stl".as_ref(), folder: folder.as_ref() };
        Template::new(template).fill(&model, 7)
    }

    #[test]
    fn fields_are_filled() {
        assert_eq!(filled("o/{dir}/{name}.{ext}.png", "a", "b/c"), Path::new("o/b/c/a.stl.png"));
        assert_eq!(filled("{frame}-{frame:1}-{frame:02}", "a", ""), Path::new("0007-7-07"));
        assert_eq!(filled("{dir}/{name}.png", "a", ""), Path::new("./a.png"));
    }

    #[test]
    fn other_braces_and_filled_text_stay_text() {
        assert_eq!(filled("{x}/{{name}}{", "{frame}", ""), Path::new("{x}/{{frame}}{"));
    }
}
