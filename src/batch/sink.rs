//! Turning drawn frames into files.

use std::path::PathBuf;

use super::Outputs;
use super::artist::{Frame, Picture};
use super::outputs::Destination;
use crate::Result;
use crate::export::{self, Animation};
use crate::pool::Pool;

/// Takes the frames of one model in order.
pub(super) struct Sink<'a> {
    outputs: &'a Outputs,
    /// Takes the colour pictures, if they are one file.
    animation: Option<Animation<'a>>,
    written: &'a mut Vec<PathBuf>,
}

/// What is left to do in order once a frame has been encoded.
enum Encoded<'a> {
    Written(&'a Destination),
    ForStdout(Vec<u8>),
}

impl<'a> Sink<'a> {
    pub fn new(
        outputs: &'a Outputs,
        animation: Option<Animation<'a>>,
        written: &'a mut Vec<PathBuf>,
    ) -> Self {
        Self { outputs, animation, written }
    }

    pub fn write(&mut self, frames: &[Frame], pool: &Pool) -> Result<()> {
        let outputs = self.outputs;
        for frame in pool.map(frames, |frame| write_frame(frame, outputs)) {
            for image in frame? {
                match image {
                    Encoded::Written(place) => self.written.extend(place.file().map(Into::into)),
                    Encoded::ForStdout(bytes) => Destination::Stdout.write(&bytes)?,
                }
            }
        }
        let Some(animation) = &mut self.animation else { return Ok(()) };
        let pictures = frames.iter().filter_map(|frame| match &frame.picture {
            Some(Picture::Srgb(picture)) => Some(picture),
            _ => None,
        });
        animation.add(&Vec::from_iter(pictures), pool)
    }

    pub fn finish(self) -> Result<()> {
        self.animation.map_or(Ok(()), Animation::finish)
    }
}

/// Encodes all images of a view before it writes any, so that one refusal leaves all as they were.
fn write_frame<'a>(frame: &'a Frame, outputs: &Outputs) -> Result<Vec<Encoded<'a>>> {
    let mut images = Vec::new();
    for (kind, (output, place)) in outputs.images().iter().zip(&frame.order.places).enumerate() {
        let (Some(output), Some(place)) = (output, place) else { continue };
        let format = output.format;
        let bytes = match (kind, &frame.picture, &frame.truth) {
            _ if format.is_animated() => continue,
            (0, Some(Picture::Srgb(picture)), _) => {
                export::encode(picture, format, outputs.quality)
            }
            (0, Some(Picture::Linear(picture)), _) => export::encode_linear(picture, format),
            (1, _, Some(truth)) => export::encode_depth(truth, format, outputs.depth_scale),
            (2, _, Some(truth)) => export::encode_normals(truth, format),
            (3, _, Some(truth)) => export::encode_ids(truth, format),
            _ => continue,
        };
        images.push((place, bytes.map_err(|error| place.blame(error))?));
    }
    let write = |(place, bytes): (&'a Destination, Vec<u8>)| match place {
        Destination::Stdout => Ok(Encoded::ForStdout(bytes)),
        Destination::File(_) => place.write(&bytes).map(|()| Encoded::Written(place)),
    };
    images.into_iter().map(write).collect()
}
