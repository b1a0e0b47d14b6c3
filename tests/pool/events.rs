use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use rastile::pool::Event;

use crate::{MOMENT, wait_until};

#[test]
fn a_manual_event_stays_set_until_reset() {
    let gate = Event::manual_reset();
    assert!(!gate.wait_timeout(MOMENT));
    thread::scope(|scope| {
        let waiters = [(); 3].map(|()| scope.spawn(|| gate.wait_timeout(Duration::MAX)));
        gate.set();
        assert_eq!(waiters.map(|waiter| waiter.join().unwrap()), [true; 3]);
    });
    assert!(gate.is_set());
    gate.reset();
    assert!(!gate.wait_timeout(Duration::ZERO));
}

#[test]
fn an_auto_event_remembers_one_set() {
    let call = Event::auto_reset();
    assert!(!call.wait_timeout(MOMENT), "a waiter that gave up must not use up a later set");
    call.set();
    call.set();
    assert!(call.wait_timeout(Duration::ZERO));
    assert!(!call.wait_timeout(Duration::ZERO));
}

#[test]
fn an_auto_event_releases_one_waiter_for_each_set() {
    let (call, released) = (Event::auto_reset(), AtomicUsize::new(0));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                call.wait();
                released.fetch_add(1, SeqCst);
            });
        }
        for sets in 1..=3 {
            call.set();
            wait_until(|| released.load(SeqCst) >= sets);
            thread::sleep(MOMENT);
            assert_eq!(released.load(SeqCst), sets);
        }
    });
    assert!(!call.is_set());
}
