use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;

use rastile::pool::{Event, Pool};

use crate::{MOMENT, PATIENCE, occupy, panic_text, wait_until};

#[test]
fn every_index_runs_once_and_each_slot_sees_them_rise() {
    for threads in [1, 2, 3, 70] {
        let pool = Pool::new(threads).unwrap();
        for count in [0, 1, 2, 5, 5000] {
            let mut seen = vec![Vec::new(); threads];
            pool.for_each_with(&mut seen, count, |seen, index| seen.push(index));
            assert!(seen.iter().all(|seen| seen.is_sorted()));
            let mut all = seen.concat();
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..count));
        }
    }
}

#[test]
fn exactly_as_many_threads_as_asked_for_work_on_a_loop() {
    for threads in [2, 5, 70] {
        let pool = Pool::new(threads).unwrap();
        let (everyone, mut slots) = (Barrier::new(threads), vec![Vec::new(); threads]);
        pool.for_each_with(&mut slots, 3 * threads, |slot, _| {
            slot.push(thread::current().id());
            everyone.wait();
        });
        assert!(slots.iter().all(|slot| *slot == [slot[0]; 3]));
        assert_eq!(slots[0][0], thread::current().id());
    }
}

#[test]
fn the_caller_works_alone_when_the_pool_is_single_busy_or_paused() {
    let [single, busy, paused] = [1, 3, 3].map(|threads| Pool::new(threads).unwrap());
    let release = occupy(&busy);
    paused.pause();
    for pool in [&single, &busy, &paused] {
        let ran_on = pool.map(&[(); 200], |()| thread::current().id());
        assert_eq!(ran_on, [thread::current().id(); 200]);
    }
    release.set();
}

#[test]
fn chunks_cover_the_slice() {
    let pool = Pool::new(3).unwrap();
    for (len, chunk_len) in [(0, 4), (10, 0), (10, 3), (12, 4), (5, usize::MAX)] {
        let mut items = vec![0; len];
        pool.for_each_chunk(&mut items, chunk_len, |number, chunk| {
            chunk.iter_mut().for_each(|item| *item += number + 1);
        });
        assert_eq!(items, Vec::from_iter((0..len).map(|i| i / chunk_len.max(1) + 1)));
    }
}

#[test]
fn loops_nest() {
    let (pool, numbers) = (Pool::new(4).unwrap(), Vec::from_iter(1..=40));
    let rows = pool.map(&numbers, |a| pool.map(&numbers, |b| a * b).iter().sum::<u32>());
    assert_eq!(rows, Vec::from_iter((1..=40).map(|a| a * 820)));
}

/// Runs two items on two threads at once, and tells each whether it is on the caller's.
fn on_two_threads(pool: &Pool, item: impl Fn(bool) + Sync) {
    let (arrivals, caller) = ([(); 2].map(|()| Event::manual_reset()), thread::current().id());
    pool.for_each(2, |index| {
        arrivals[index].set();
        assert!(arrivals[1 - index].wait_timeout(PATIENCE), "no second thread came");
        item(thread::current().id() == caller);
    });
}

#[test]
fn a_nested_loop_has_all_threads_while_one_is_blocked_in_the_outer_loop() {
    for caller_nests in [false, true] {
        let (pool, ended) = (Pool::new(2).unwrap(), Event::manual_reset());
        on_two_threads(&pool, |is_caller| {
            if is_caller == caller_nests {
                on_two_threads(&pool, |_| ());
                ended.set();
            }
            assert!(ended.wait_timeout(PATIENCE));
        });
    }
}

#[test]
fn callers_that_wait_help_with_the_loops_inside_their_own() {
    fn nest_on_the_helper(pool: &Pool, depth: usize) {
        on_two_threads(pool, |is_caller| {
            if !is_caller && depth > 0 {
                nest_on_the_helper(pool, depth - 1);
            }
        });
    }
    nest_on_the_helper(&Pool::new(2).unwrap(), 6);
}

#[test]
fn a_helpers_panic_reaches_the_caller_and_ends_the_loop() {
    let (pool, caller) = (Pool::new(2).unwrap(), thread::current().id());
    let endless = || {
        pool.for_each(usize::MAX, |_| assert!(thread::current().id() == caller, "from a helper"));
    };
    assert_eq!(panic_text(endless), "from a helper");
    assert_eq!(pool.map(&[1, 2, 3], |n| n + 1), [2, 3, 4]);
}

#[test]
fn too_little_scratch_is_refused() {
    let pool = Pool::new(3).unwrap();
    assert!(panic_text(|| pool.for_each_with(&mut [0; 2], 9, |_, _| ())).contains("scratch"));
}

#[test]
fn a_worker_leaves_a_background_loop_for_a_frame() {
    let pool = Arc::new(Pool::new(2).unwrap());
    let (frame_done, is_helped) = (Event::manual_reset(), Arc::new(AtomicBool::new(false)));
    let (inner, done, helped) = (Arc::clone(&pool), frame_done.clone(), Arc::clone(&is_helped));
    pool.spawn(move |_| {
        inner.for_each_with(&mut [false, true], 10_000, |&mut is_helper, _| {
            helped.fetch_or(is_helper, SeqCst);
            done.wait_timeout(MOMENT);
        });
    });
    wait_until(|| is_helped.load(SeqCst));

    let arrived = AtomicUsize::new(0);
    pool.for_each(2, |_| {
        arrived.fetch_add(1, SeqCst);
        wait_until(|| arrived.load(SeqCst) == 2);
    });
    assert_eq!(pool.running(), 1, "the background loop is still going");
    frame_done.set();
    pool.wait_finish().unwrap();
}

#[test]
fn a_helper_leaves_its_loop_on_pause() {
    let (pool, paused) = (Pool::new(2).unwrap(), Event::manual_reset());
    let mut slots = [(false, 0), (true, 0)];
    pool.for_each_with(&mut slots, 1000, |(is_helper, count), _| {
        *count += 1;
        if *is_helper {
            pool.pause();
            paused.set();
        }
        assert!(paused.wait_timeout(PATIENCE));
    });
    assert_eq!(slots, [(false, 999), (true, 1)]);
}
