use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use rastile::ErrorKind;
use rastile::pool::{Event, Pool};

use crate::{MOMENT, PATIENCE, occupy, panic_text, wait_until};

#[test]
fn thread_counts_out_of_range_are_refused() {
    for threads in [0, Pool::MAX_THREADS + 1, usize::MAX] {
        assert_eq!(Pool::new(threads).unwrap_err().kind(), ErrorKind::Misuse);
    }
    assert_eq!(Pool::default().threads(), thread::available_parallelism().unwrap().get());
}

#[test]
fn tasks_start_in_order_with_frame_work_first() {
    let (pool, (log, order)) = (Pool::new(1).unwrap(), mpsc::channel());
    pool.pause();
    for n in 3..6 {
        let log = log.clone();
        pool.spawn(move |_| log.send(n).unwrap());
    }
    pool.scope(|scope| {
        for n in 0..3 {
            let log = &log;
            scope.spawn(move |_| log.send(n).unwrap());
        }
        assert_eq!((pool.queued(), pool.running()), (6, 0));
        pool.resume();
        pool.wait_finish().unwrap();
    });
    assert_eq!(Vec::from_iter(order.try_iter()), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn no_two_running_tasks_share_an_id() {
    let pool = Pool::new(3).unwrap();
    let in_use: Arc<[Mutex<usize>]> = (0..pool.thread_ids()).map(|_| Mutex::new(0)).collect();
    let task = || {
        let in_use = Arc::clone(&in_use);
        move |id: usize| {
            let mut count = in_use[id].try_lock().unwrap();
            thread::yield_now();
            *count += 1;
        }
    };
    thread::scope(|outsiders| {
        for _ in 0..3 {
            outsiders.spawn(|| pool.scope(|scope| (0..100).for_each(|_| scope.spawn(task()))));
        }
        (0..100).for_each(|_| pool.spawn(task()));
    });
    pool.wait_finish().unwrap();
    assert_eq!(in_use.iter().map(|count| *count.lock().unwrap()).sum::<usize>(), 400);
}

/// Goes through `depth` outside threads, each in a task that waits for the next one's scope.
fn ids_of_a_chain(pool: &Pool, depth: usize) -> Vec<usize> {
    let mut ids = Vec::new();
    if depth > 0 {
        pool.scope(|scope| {
            scope.spawn(|id| {
                let rest = || ids_of_a_chain(pool, depth - 1);
                ids = thread::scope(|outsiders| outsiders.spawn(rest).join().unwrap());
                ids.insert(0, id);
            });
        });
    }
    ids
}

#[test]
fn outside_threads_that_wait_for_each_others_scopes_all_end() {
    let [paused, busy] = [2, 2].map(|threads| Arc::new(Pool::new(threads).unwrap()));
    paused.pause();
    let release = occupy(&busy);
    for pool in [paused, busy] {
        let (shared, (send, ids)) = (Arc::clone(&pool), mpsc::channel());
        thread::spawn(move || send.send(ids_of_a_chain(&shared, 8)));
        assert_eq!(ids.recv_timeout(PATIENCE / 2).unwrap(), Vec::from_iter(2..pool.thread_ids()));
        assert_eq!(ids_of_a_chain(&pool, 1), [2], "the ids have been returned");
        if !pool.is_paused() {
            release.set();
        }
    }
}

#[test]
fn other_work_does_not_hide_that_a_scope_has_stalled() {
    let (pool, ran) = (Pool::new(1).unwrap(), Event::manual_reset());
    pool.pause();
    thread::scope(|outsiders| {
        pool.scope(|scope| {
            scope.spawn(|_| {
                outsiders.spawn(|| pool.scope(|scope| scope.spawn(|_| ran.set())));
                wait_until(|| {
                    pool.scope(|nested| nested.spawn(|_| ()));
                    ran.is_set()
                });
            });
        });
    });
}

#[test]
fn a_thread_may_come_back_to_a_paused_pool_through_another() {
    let (pools, mut ids) = ([1, 1].map(|threads| Pool::new(threads).unwrap()), Vec::new());
    pools.iter().for_each(Pool::pause);
    pools[0].scope(|outer| {
        outer.spawn(|id| {
            pools[1].scope(|middle| middle.spawn(|_| ids = ids_of_a_chain(&pools[0], 1)));
            ids.push(id);
        });
    });
    assert_eq!(ids, [2, 1]);
}

#[test]
fn while_paused_running_tasks_finish_and_none_starts() {
    let pool = Pool::new(2).unwrap();
    let (release, started) = (occupy(&pool), Event::manual_reset());
    let signal = started.clone();
    pool.spawn(move |_| signal.set());
    pool.pause();
    release.set();
    pool.wait_finish().unwrap();
    assert!(!started.wait_timeout(MOMENT));
    assert_eq!((pool.is_paused(), pool.queued(), pool.running()), (true, 1, 0));
    pool.resume();
    pool.wait_finish().unwrap();
    assert!(started.is_set());
}

#[test]
fn drop_drains_a_paused_pool() {
    let (pool, (log, ran)) = (Pool::new(2).unwrap(), mpsc::channel());
    pool.pause();
    for log in vec![log; 50] {
        pool.spawn(move |_| log.send(()).unwrap());
    }
    drop(pool);
    assert_eq!(ran.try_iter().count(), 50);
}

#[test]
fn a_task_may_drop_its_own_pool() {
    let (pool, done) = (Arc::new(Pool::new(2).unwrap()), Event::manual_reset());
    let (last, signal) = (Arc::clone(&pool), done.clone());
    pool.spawn(move |_| {
        wait_until(|| Arc::strong_count(&last) == 1);
        drop(last);
        signal.set();
    });
    drop(pool);
    assert!(done.wait_timeout(PATIENCE));
}

#[test]
fn waiting_for_the_pool_from_inside_it_is_an_error() {
    let (pool, mut kind) = (Pool::new(1).unwrap(), None);
    pool.scope(|scope| scope.spawn(|_| kind = pool.wait_finish().err().map(|e| e.kind())));
    assert_eq!(kind, Some(ErrorKind::Thread));
}

#[test]
fn a_spawned_tasks_panic_is_reported_once() {
    let pool = Pool::new(1).unwrap();
    pool.spawn(|id| panic!("on thread {id}"));
    assert_eq!(pool.wait_finish().unwrap_err().to_string(), "a task panicked: on thread 0");
    pool.spawn(|_| ());
    pool.wait_finish().unwrap();
}

#[test]
fn nested_scopes_end_on_any_pool() {
    fn leaves(pool: &Pool, depth: u32) -> u32 {
        let mut halves = [1, 0];
        if depth > 0 {
            pool.scope(|scope| {
                for half in &mut halves {
                    scope.spawn(move |_| *half = leaves(pool, depth - 1));
                }
            });
        }
        halves.iter().sum()
    }
    let [single, idle, busy, paused] = [1, 4, 2, 2].map(|threads| Pool::new(threads).unwrap());
    let release = occupy(&busy);
    paused.pause();
    for pool in [&single, &idle, &busy, &paused] {
        assert_eq!(leaves(pool, 8), 256);
    }
    release.set();
}

#[test]
fn a_scope_finishes_its_tasks_before_a_panic_leaves_it() {
    let (pool, ran) = (Pool::new(2).unwrap(), AtomicUsize::new(0));
    let run = |fail_in_body: bool| {
        pool.scope(|scope| {
            scope.spawn(move |_| assert!(fail_in_body, "in a task"));
            (0..20).for_each(|_| scope.spawn(|_| _ = ran.fetch_add(1, SeqCst)));
            assert!(!fail_in_body, "in the body");
        });
    };
    assert_eq!(panic_text(|| run(false)), "in a task");
    assert_eq!(panic_text(|| run(true)), "in the body");
    assert_eq!(ran.load(SeqCst), 40);
}

#[test]
fn a_scopes_body_may_wait_for_its_task_on_a_pool_of_one() {
    let (pool, ran) = (Pool::new(1).unwrap(), Event::manual_reset());
    pool.scope(|scope| {
        scope.spawn(|_| ran.set());
        assert!(ran.wait_timeout(PATIENCE));
    });
}
