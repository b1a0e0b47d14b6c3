//! A thread of its own, with state of its own, that is driven by messages.

use std::fmt;
use std::sync::mpsc::RecvTimeoutError;
use std::thread::JoinHandle;
use std::time::Duration;

use super::port::{self, End, Envelope, Failure, Message, Port, Promise};
use super::sync::named_thread;
use super::unwind;
use crate::{Error, ErrorKind, Result};

/// The state and behaviour of a [`Worker`]. It is made, used and dropped on the worker's thread.
pub trait Service: 'static {
    /// What the owner sends to the worker.
    type Input: Message;
    /// What the worker sends to the owner.
    type Output: Message;

    /// Deals with one message. Messages arrive in the order in which they were sent.
    fn handle(
        &mut self,
        message: Self::Input,
        owner: &mut Port<Self::Output>,
    ) -> <Self::Input as Message>::Reply;

    /// Called each time the messages run out, before the thread sleeps.
    ///
    /// To act only on the newest request, store it in `handle` and act on it here.
    fn caught_up(&mut self, _owner: &mut Port<Self::Output>) {}

    /// Answers [`Worker::request_close`]. Giving `false` vetoes it.
    fn may_close(&mut self) -> bool {
        true
    }
}

/// The owner's handle to a thread that runs a [`Service`].
///
/// Dropping it cannot be vetoed: the worker deals with the messages already sent, and is joined.
///
/// ```
/// use rastile::pool::{Message, Port, Service, Worker};
///
/// struct Add(u32);
/// impl Message for Add {
///     type Reply = u32;
/// }
///
/// struct Total(u32);
/// impl Service for Total {
///     type Input = Add;
///     type Output = std::convert::Infallible;
///     fn handle(&mut self, Add(n): Add, _: &mut Port<Self::Output>) -> u32 {
///         self.0 += n;
///         self.0
///     }
/// }
///
/// let mut worker = Worker::start("total", || Total(0))?;
/// worker.post(Add(2))?;
/// assert_eq!(worker.ask(Add(3))?, 5);
/// # Ok::<(), rastile::Error>(())
/// ```
pub struct Worker<S: Service> {
    // Declared first, so dropped first: hanging up is what ends the thread.
    end: End<S::Input, S::Output>,
    thread: Thread,
}

impl<S: Service> Worker<S> {
    /// Starts a thread called `name`, and makes the service on it.
    ///
    /// # Errors
    ///
    /// If the system refuses to start a thread.
    pub fn start(name: &str, make: impl FnOnce() -> S + Send + 'static) -> Result<Self> {
        let (end, far_end) = port::line();
        let who = format!("the {name} worker");
        let ending = format!("{who} has closed");
        let handle = named_thread(name.replace('\0', ""))
            .spawn(move || unwind::catch(&who, || serve(make(), far_end)))
            .map_err(|cause| Error::new(ErrorKind::Thread, cause))?;
        Ok(Self { end, thread: Thread { handle: Some(handle), ending } })
    }

    /// Whether the worker has neither closed nor panicked.
    pub fn is_alive(&self) -> bool {
        self.thread.handle.as_ref().is_some_and(|handle| !handle.is_finished())
    }

    /// Sends `message` without waiting.
    ///
    /// # Errors
    ///
    /// If the worker has ended. The error tells of its panic, if it had one.
    pub fn post(&mut self, message: S::Input) -> Result<()> {
        let sent = self.end.0.send(Envelope::Message(message, None));
        sent.map_err(|failure| self.thread.explain(failure))
    }

    /// Sends `message` and waits for the reply.
    ///
    /// # Errors
    ///
    /// If the worker ends first, or is itself waiting for a reply, which [`receive`](Self::receive)
    /// gives. In that case the message is not sent.
    pub fn ask(&mut self, message: S::Input) -> Result<<S::Input as Message>::Reply> {
        let reply = self.end.0.exchange(|promise| Envelope::Message(message, Some(promise)));
        reply.map_err(|failure| self.thread.explain(failure))
    }

    /// Waits at most `timeout` for one message from the worker, and replies with what `handle`
    /// gives. Says whether there was a message.
    ///
    /// # Errors
    ///
    /// If the worker has ended and all its messages have been received.
    pub fn receive(
        &mut self,
        timeout: Duration,
        handle: impl FnOnce(S::Output) -> <S::Output as Message>::Reply,
    ) -> Result<bool> {
        match self.end.1.recv_timeout(timeout) {
            Ok(Envelope::Message(message, promise)) => {
                Promise::keep(promise, handle(message));
                Ok(true)
            }
            Ok(Envelope::CloseRequest(_)) | Err(RecvTimeoutError::Timeout) => Ok(false),
            Err(RecvTimeoutError::Disconnected) => Err(self.thread.explain(Failure::Gone)),
        }
    }

    /// Asks the worker to close once it has dealt with earlier messages, and says whether it did.
    ///
    /// # Errors
    ///
    /// As for [`ask`](Self::ask).
    pub fn request_close(&mut self) -> Result<bool> {
        let agreed = self.end.0.exchange(Envelope::CloseRequest);
        let agreed = agreed.map_err(|failure| self.thread.explain(failure))?;
        if agreed {
            self.thread.join();
        }
        Ok(agreed)
    }
}

impl<S: Service> fmt::Debug for Worker<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker").field("is_alive", &self.is_alive()).finish_non_exhaustive()
    }
}

fn serve<S: Service>(mut service: S, (mut owner, inbox): End<S::Output, S::Input>) {
    while let Ok(first) = inbox.recv() {
        for envelope in std::iter::once(first).chain(inbox.try_iter()) {
            match envelope {
                Envelope::Message(message, promise) => {
                    Promise::keep(promise, service.handle(message, &mut owner));
                }
                Envelope::CloseRequest(promise) => {
                    let agreed = service.may_close();
                    Promise::keep(Some(promise), agreed);
                    if agreed {
                        return;
                    }
                }
            }
        }
        service.caught_up(&mut owner);
    }
}

struct Thread {
    handle: Option<JoinHandle<Result<()>>>,
    /// Why the worker is gone, once it is.
    ending: String,
}

impl Thread {
    fn join(&mut self) {
        if let Some(Ok(Err(panic))) = self.handle.take().map(JoinHandle::join) {
            self.ending = panic.to_string();
        }
    }

    fn explain(&mut self, failure: Failure) -> Error {
        match failure {
            Failure::Deadlock => failure.into(),
            Failure::Gone => {
                self.join();
                Error::new(ErrorKind::Thread, self.ending.clone())
            }
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.join();
    }
}
