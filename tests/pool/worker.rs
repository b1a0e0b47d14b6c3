use std::sync::mpsc;
use std::time::Duration;

use rastile::ErrorKind;
use rastile::pool::{Event, Message, Port, Service, Worker};

use crate::{PATIENCE, wait_until};

type Action = dyn FnOnce(&mut Puppet, &mut Port<Note>) -> u32 + Send;

/// Does whatever it is sent.
#[derive(Default)]
struct Puppet {
    value: u32,
    is_busy: bool,
    announces: bool,
}

struct Order(Box<Action>);
struct Note(u32);

impl Message for Order {
    type Reply = u32;
}

impl Message for Note {
    type Reply = u32;
}

impl Service for Puppet {
    type Input = Order;
    type Output = Note;

    fn handle(&mut self, order: Order, owner: &mut Port<Note>) -> u32 {
        order.0(self, owner)
    }

    fn caught_up(&mut self, owner: &mut Port<Note>) {
        if self.announces {
            owner.post(Note(self.value)).unwrap();
        }
    }

    fn may_close(&mut self) -> bool {
        !self.is_busy
    }
}

fn start() -> Worker<Puppet> {
    Worker::start("puppet", Puppet::default).unwrap()
}

/// An order that replies with the puppet's value.
fn order(action: impl FnOnce(&mut Puppet, &mut Port<Note>) + Send + 'static) -> Order {
    Order(Box::new(|puppet, owner| {
        action(puppet, owner);
        puppet.value
    }))
}

#[test]
fn questions_and_replies_go_both_ways() {
    let mut worker = start();
    worker.post(order(|puppet, owner| puppet.value = owner.ask(Note(20)).unwrap())).unwrap();
    assert!(worker.receive(PATIENCE, |Note(n)| n + 1).unwrap());
    assert_eq!(worker.ask(order(|puppet, _| puppet.value *= 2)).unwrap(), 42);
    assert!(!worker.receive(Duration::ZERO, |_| 0).unwrap());
}

#[test]
fn catching_up_comes_after_all_waiting_messages() {
    let (mut worker, gate) = (start(), Event::manual_reset());
    let inner = gate.clone();
    worker.post(order(move |puppet, _| puppet.announces = inner.wait_timeout(PATIENCE))).unwrap();
    for n in 1..=5 {
        worker.post(order(move |puppet, _| puppet.value = n)).unwrap();
    }
    gate.set();
    let mut first = 0;
    worker.receive(PATIENCE, |Note(n)| std::mem::replace(&mut first, n)).unwrap();
    assert_eq!(first, 5);
}

#[test]
fn waiting_for_each_other_is_an_error() {
    let mut worker = start();
    let ask_back = order(|_, owner| {
        assert!(owner.ask(Note(0)).unwrap_err().to_string().contains("wait for each other"));
    });
    assert_eq!(worker.ask(ask_back).unwrap(), 0);

    // Whichever side comes second gets the error. Repeat until it is the owner.
    let insist = |puppet: &mut Puppet, owner: &mut Port<Note>| {
        puppet.value = owner.ask(Note(0)).unwrap_or(0);
    };
    let error = std::iter::repeat_with(|| {
        worker.post(order(insist)).unwrap();
        std::thread::sleep(crate::MOMENT);
        worker.ask(order(|_, _| ()))
    })
    .find_map(Result::err);
    assert_eq!(error.unwrap().kind(), ErrorKind::Thread);
    assert!(worker.request_close().is_err());
    assert!(worker.receive(PATIENCE, |_| 9).unwrap());
    assert_eq!(worker.ask(order(|_, _| ())).unwrap(), 9);
}

#[test]
fn a_dead_worker_is_an_error_that_says_why() {
    let mut worker = start();
    assert!(worker.is_alive());
    let asked = worker.ask(order(|_, _| panic!("oh no"))).map(drop);
    assert!(!worker.is_alive());
    let posted = worker.post(order(|_, _| ()));
    let received = worker.receive(PATIENCE, |_| 0).map(drop);
    for result in [asked, posted, received, worker.request_close().map(drop)] {
        assert_eq!(result.unwrap_err().to_string(), "the puppet worker panicked: oh no");
    }

    let mut stillborn = Worker::<Puppet>::start("puppet", || panic!("at birth")).unwrap();
    wait_until(|| !stillborn.is_alive());
    assert!(stillborn.ask(order(|_, _| ())).unwrap_err().to_string().ends_with("at birth"));
}

#[test]
fn a_close_request_can_be_vetoed() {
    let mut worker = start();
    worker.post(order(|puppet, _| puppet.is_busy = true)).unwrap();
    assert_eq!((worker.request_close().unwrap(), worker.is_alive()), (false, true));
    worker.post(order(|puppet, _| puppet.is_busy = false)).unwrap();
    assert_eq!((worker.request_close().unwrap(), worker.is_alive()), (true, false));
    let error = worker.post(order(|_, _| ())).unwrap_err();
    assert_eq!(error.to_string(), "the puppet worker has closed");
}

#[test]
fn dropping_the_owner_ends_the_workers_wait() {
    let (mut worker, (log, failed)) = (start(), mpsc::channel());
    worker.post(order(move |_, owner| log.send(owner.ask(Note(0)).is_err()).unwrap())).unwrap();
    drop(worker);
    assert_eq!(failed.try_recv(), Ok(true));
}
