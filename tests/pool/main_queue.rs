use std::thread;
use std::time::{Duration, Instant};

use rastile::pool::MainQueue;

use crate::{MOMENT, PATIENCE};

#[test]
fn posts_run_in_order_on_the_owner_and_survive_a_panic() {
    let (mut queue, mut log) = (MainQueue::<Vec<_>>::new(), Vec::new());
    let (poster, owner) = (queue.poster(), thread::current().id());
    let post_all = move || {
        poster.post(|log| log.push((1, thread::current().id())));
        poster.post(|_| panic!("oh no"));
        poster.post(|log| log.push((2, thread::current().id())));
    };
    thread::spawn(post_all).join().unwrap();
    let panics = Vec::from_iter(queue.run(&mut log).iter().map(ToString::to_string));
    assert_eq!(panics, ["a posted closure panicked: oh no"]);
    assert_eq!(log, [(1, owner), (2, owner)]);
}

#[test]
fn a_delayed_post_is_never_early() {
    let (mut queue, mut ran_at, start) = (MainQueue::new(), None, Instant::now());
    queue.poster().post_after(Duration::MAX, |_| panic!("never due"));
    assert!(!queue.wait_timeout(Duration::ZERO));
    queue.poster().post_after(MOMENT, |ran_at| *ran_at = Some(Instant::now()));
    assert!(queue.wait_timeout(PATIENCE));
    assert!(queue.run(&mut ran_at).is_empty());
    assert!(ran_at.unwrap() - start >= MOMENT);
}

#[test]
fn a_name_is_taken_only_while_its_post_is_pending() {
    let (mut queue, mut log) = (MainQueue::<Vec<_>>::new(), Vec::new());
    let poster = queue.poster();
    let post = |name, n| poster.post_named(name, Duration::ZERO, move |log| log.push(n));
    assert_eq!([post("a", 1), post("a", 2), post("b", 3)], [true, false, true]);
    queue.run(&mut log);
    assert!(post("a", 4));
    queue.run(&mut log);
    assert_eq!(log, [1, 3, 4]);
}

#[test]
fn a_post_from_a_post_waits_for_the_next_turn() {
    let (mut queue, mut count) = (MainQueue::<u32>::new(), 0);
    let poster = queue.poster();
    queue.poster().post(move |_| _ = poster.post(|count| *count += 1));
    queue.run(&mut count);
    assert_eq!(count, 0);
    queue.run(&mut count);
    assert_eq!(count, 1);
}

#[test]
fn posts_to_a_dropped_queue_are_refused() {
    let poster = MainQueue::<()>::new().poster();
    assert!(!poster.post(|()| ()));
}
