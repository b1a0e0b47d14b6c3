//! Turning drawn frames into files.

use std::path::PathBuf;

use super::Outputs;
use super::draw::Frame;
use super::outputs::Destination;
use crate::Result;
use crate::export::{Animation, Picture, Spool, Values};
use crate::pool::Pool;

/// Takes the frames of one model in order.
pub(super) struct Sink<'a> {
    outputs: &'a Outputs,
    /// Takes the colour pictures, if they are one file.
    animation: Option<Animation<&'a mut Spool>>,
    written: &'a mut Vec<PathBuf>,
}

/// What is left to do in order once a frame has been encoded.
enum Encoded<'a> {
    Written(&'a Destination),
    ForStdout(Spool),
}

impl<'a> Sink<'a> {
    pub fn new(
        outputs: &'a Outputs,
        animation: Option<Animation<&'a mut Spool>>,
        written: &'a mut Vec<PathBuf>,
    ) -> Self {
        Self { outputs, animation, written }
    }

    pub fn write(&mut self, frames: &[Frame], pool: &Pool) -> Result<()> {
        let outputs = self.outputs;
        for frame in pool.map(frames, |frame| write_frame(frame, outputs, pool)) {
            for image in frame? {
                match image {
                    Encoded::Written(place) => self.written.extend(place.file().map(Into::into)),
                    Encoded::ForStdout(spool) => Destination::Stdout.write(spool)?,
                }
            }
        }
        let Some(animation) = &mut self.animation else { return Ok(()) };
        let planes = frames.iter().flat_map(Frame::planes);
        let pictures = planes.filter_map(|(plane, _)| match plane.values {
            Values::U8(bytes) => Picture::from_raw(plane.size.0, plane.size.1, bytes),
            _ => None,
        });
        animation.add(&Vec::from_iter(pictures), pool)
    }

    pub fn finish(self) -> Result<()> {
        self.animation.map_or(Ok(()), Animation::finish)
    }
}

/// Encodes all images of a view before it writes any, so that one refusal leaves all as they were.
fn write_frame<'a>(frame: &'a Frame, outputs: &Outputs, pool: &Pool) -> Result<Vec<Encoded<'a>>> {
    let stills = frame.planes().filter_map(|(plane, place)| {
        let encoding = outputs.encoding(plane.output)?;
        (!encoding.format.is_animated()).then_some((plane, encoding, place))
    });
    let encoded = pool.map(&Vec::from_iter(stills), |&(plane, encoding, place)| {
        let mut spool = Spool::new(place.file());
        plane.encode(encoding, &mut spool).map_err(|error| place.blame(error))?;
        Ok((place, spool))
    });
    let write = |(place, spool): (&'a Destination, Spool)| match place {
        Destination::Stdout => Ok(Encoded::ForStdout(spool)),
        Destination::File(_) => place.write(spool).map(|()| Encoded::Written(place)),
    };
    encoded.into_iter().collect::<Result<Vec<_>>>()?.into_iter().map(write).collect()
}
