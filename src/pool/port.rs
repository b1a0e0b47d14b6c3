//! A two-way line between two threads, on which waiting for each other is an error.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use crate::{Error, ErrorKind, Result};

/// Something that a [`Worker`](super::Worker) and its owner send each other.
pub trait Message: Send + 'static {
    /// What the other side gives back. It is dropped unless the sender asked for it.
    type Reply: Send + 'static;
}

/// For a direction in which nothing is ever sent.
impl Message for std::convert::Infallible {
    type Reply = ();
}

pub(super) enum Envelope<M: Message> {
    Message(M, Option<Promise<M::Reply>>),
    CloseRequest(Promise<bool>),
}

/// A reply that the other side is waiting for. Dropping it ends that wait with an error.
pub(super) struct Promise<T> {
    // Declared first, so dropped first: whoever is woken may ask again at once.
    turn: Turn,
    reply: Sender<T>,
}

impl<T> Promise<T> {
    /// Does nothing if nobody asked.
    pub(super) fn keep(promise: Option<Self>, reply: T) {
        let Some(promise) = promise else { return };
        drop(promise.turn);
        // The receiver lives until this arrives, as its thread is blocked on it.
        let _ = promise.reply.send(reply);
    }
}

/// The right to wait, which only one side can have at a time.
struct Turn(Arc<AtomicBool>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Release);
    }
}

/// Sends messages to the other side. A [`Service`](super::Service) reaches its owner through one.
pub struct Port<M: Message> {
    outbox: Sender<Envelope<M>>,
    someone_waits: Arc<AtomicBool>,
}

/// One end of a line: it sends `Out` and receives `In`.
pub(super) type End<Out, In> = (Port<Out>, Receiver<Envelope<In>>);

pub(super) fn line<A: Message, B: Message>() -> (End<A, B>, End<B, A>) {
    let ((send_a, receive_a), (send_b, receive_b)) = (mpsc::channel(), mpsc::channel());
    let someone_waits = Arc::new(AtomicBool::new(false));
    let first = Port { outbox: send_a, someone_waits: Arc::clone(&someone_waits) };
    ((first, receive_b), (Port { outbox: send_b, someone_waits }, receive_a))
}

/// Why a message got no reply.
pub(super) enum Failure {
    Deadlock,
    Gone,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let cause = match failure {
            Failure::Deadlock => "a worker and its owner would wait for each other",
            Failure::Gone => "the other side has ended without replying",
        };
        Self::new(ErrorKind::Thread, cause)
    }
}

impl<M: Message> Port<M> {
    /// Sends `message` without waiting.
    ///
    /// # Errors
    ///
    /// If the other side has ended.
    pub fn post(&mut self, message: M) -> Result<()> {
        Ok(self.send(Envelope::Message(message, None))?)
    }

    /// Sends `message` and waits for the reply.
    ///
    /// # Errors
    ///
    /// If the other side ends first, or is itself waiting for a reply. In that case the message
    /// is not sent.
    pub fn ask(&mut self, message: M) -> Result<M::Reply> {
        Ok(self.exchange(|promise| Envelope::Message(message, Some(promise)))?)
    }

    pub(super) fn send(&mut self, envelope: Envelope<M>) -> Result<(), Failure> {
        self.outbox.send(envelope).map_err(|_| Failure::Gone)
    }

    pub(super) fn exchange<T>(
        &mut self,
        seal: impl FnOnce(Promise<T>) -> Envelope<M>,
    ) -> Result<T, Failure> {
        if self.someone_waits.swap(true, Ordering::AcqRel) {
            return Err(Failure::Deadlock);
        }
        let (reply, replies) = mpsc::channel();
        self.send(seal(Promise { turn: Turn(Arc::clone(&self.someone_waits)), reply }))?;
        replies.recv().map_err(|_| Failure::Gone)
    }
}

impl<M: Message> fmt::Debug for Port<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Port").finish_non_exhaustive()
    }
}
