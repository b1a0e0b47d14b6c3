//! What a pool asks of the operating system. Each test runs in a process of its own.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Barrier, mpsc};
use std::{env, fs, panic, thread};

use rastile::ErrorKind;
use rastile::pool::{Job, Pool};

use crate::PATIENCE;

/// Runs the test of this name again with no other beside it, and there calls `test`.
fn alone(name: &str, variables: &[(&str, &str)], test: impl FnOnce()) {
    if env::var_os("POOL_TEST_ALONE").is_some() {
        return test();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", &format!("process::{name}"), "--test-threads=1"]);
    let output = command.env("POOL_TEST_ALONE", "1").envs(variables.to_vec()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

fn threads_alive() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

#[test]
fn loops_take_one_thread_fewer_than_tasks() {
    alone("loops_take_one_thread_fewer_than_tasks", &[], || {
        for threads in [1, 2, 5] {
            let (before, pool) = (threads_alive(), Pool::new(threads).unwrap());
            assert_eq!(pool.map(&[1, 2, 3], |n| n * n), [1, 4, 9]);
            pool.wait_finish().unwrap();
            assert_eq!(threads_alive() - before, threads - 1);
            (0..9).for_each(|_| pool.spawn(|_| ()));
            assert_eq!(threads_alive() - before, threads);
            // A thread that has been joined can stay listed for a moment, and spoil the next count.
            std::mem::forget(pool);
        }
    });
}

#[test]
fn no_task_is_lost_when_the_system_refuses_threads() {
    let larger_than_memory = (1_u64 << 60).to_string();
    let variables = [("RUST_MIN_STACK", larger_than_memory.as_str())];
    alone("no_task_is_lost_when_the_system_refuses_threads", &variables, || {
        assert_eq!(Pool::new(2).unwrap_err().kind(), ErrorKind::Thread);
        let (pool, (log, order)) = (Pool::new(1).unwrap(), mpsc::channel());
        pool.scope(|scope| scope.spawn(|_| log.send("scope").unwrap()));
        assert_eq!(Job::start(&pool, |_| Ok(7)).wait().unwrap(), 7);
        pool.spawn(move |_| log.send("task").unwrap());
        assert_eq!(pool.wait_finish().unwrap_err().kind(), ErrorKind::Thread);
        drop(pool);
        assert_eq!(Vec::from_iter(order), ["scope", "task"]);
    });
}

/// Forks, and says whether `test` passed in the child.
#[allow(unsafe_code)]
fn passes_in_a_child(test: fn()) -> bool {
    let mut status = -1;
    // SAFETY: the child uses nothing that another thread of the parent may hold, apart from the
    // allocator, which the C library keeps usable. It exits without returning.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(PATIENCE.as_secs() as u32);
            libc::_exit(panic::catch_unwind(test).is_err().into());
        }
        libc::waitpid(child, &mut status, 0);
    }
    status == 0
}

/// Returns only if all three threads of the pool are running.
fn meet_in_a_loop(pool: &Pool) {
    let everyone = Barrier::new(3);
    pool.for_each(3, |_| _ = everyone.wait());
}

fn use_a_new_pool() {
    let (pool, mut id) = (Pool::new(3).unwrap(), None);
    meet_in_a_loop(&pool);
    pool.spawn(|_| ());
    pool.wait_finish().unwrap();
    pool.pause();
    pool.scope(|scope| scope.spawn(|lent| id = Some(lent)));
    assert_eq!(id, Some(3), "the thread is an outsider here, whatever it was in the parent");
}

#[test]
fn a_new_pool_works_in_the_child_of_a_busy_parent() {
    alone("a_new_pool_works_in_the_child_of_a_busy_parent", &[], || {
        let (pool, stop) = (Pool::new(3).unwrap(), AtomicBool::new(false));
        // Lets every thread get past its start, during which it holds a lock of the Rust runtime.
        let started = Barrier::new(5);
        let passes = thread::scope(|outsiders| {
            outsiders.spawn(|| {
                started.wait();
                while !stop.load(SeqCst) {
                    pool.for_each(8, |_| ());
                }
            });
            pool.scope(|scope| {
                (0..3).for_each(|_| scope.spawn(|_| _ = started.wait()));
                started.wait();
            });
            let mut passes = Vec::from_iter((0..10).map(|_| passes_in_a_child(use_a_new_pool)));
            let in_a_task = Job::start(&pool, |_| Ok(passes_in_a_child(use_a_new_pool)));
            in_a_task.wait_timeout(PATIENCE);
            passes.push(in_a_task.wait().unwrap());
            stop.store(true, SeqCst);
            passes
        });
        assert_eq!(passes, [true; 11]);
    });
}
