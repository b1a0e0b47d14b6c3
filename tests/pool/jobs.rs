use std::time::Duration;

use rastile::pool::{Event, Job, Pool, Progress};
use rastile::{Error, ErrorKind, Result};

use crate::{MOMENT, PATIENCE, wait_until};

#[test]
fn a_job_reports_progress_and_hands_its_result_to_one_poll() {
    let (pool, gate) = (Pool::new(1).unwrap(), Event::manual_reset());
    let inner = gate.clone();
    let mut job = Job::start(&pool, move |progress| {
        progress.add_total(4);
        progress.advance(1);
        progress.wait(&inner).map(|()| 7)
    });
    wait_until(|| job.progress() == 0.25);
    assert!(!job.wait_timeout(MOMENT));
    assert!(!job.poll(|_| panic!("not done yet")));

    gate.set();
    assert!(job.wait_timeout(PATIENCE));
    let mut results = Vec::new();
    assert!(job.poll(|result| results.push(result.unwrap())));
    assert!(job.poll(|result| results.push(result.unwrap())));
    assert_eq!((results, job.progress()), (vec![7], 1.0));
    assert_eq!(job.wait().unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn an_error_or_a_panic_becomes_the_result() {
    let pool = Pool::new(1).unwrap();
    let failed = Job::<()>::start(&pool, |_| Err(Error::new(ErrorKind::Limit, "too big")));
    let panicked = Job::<()>::start(&pool, |_| panic!("oh no"));
    pool.wait_finish().unwrap();
    assert_eq!(failed.wait().unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(panicked.wait().unwrap_err().to_string(), "the job panicked: oh no");
}

#[test]
fn cancelling_interrupts_every_kind_of_wait() {
    let pool = Pool::new(1).unwrap();
    let waits: [fn(&Progress) -> Result<()>; 3] = [
        |progress| progress.sleep(Duration::MAX),
        |progress| progress.wait(&Event::auto_reset()),
        |progress| progress.wait_timeout(&Event::manual_reset(), 2 * PATIENCE).map(drop),
    ];
    for wait in waits {
        let job = Job::start(&pool, wait);
        wait_until(|| pool.queued() == 0);
        assert!(!job.wait_timeout(MOMENT));
        job.cancel();
        assert!(job.wait_timeout(PATIENCE));
        assert_eq!(job.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn dropping_a_job_cancels_it() {
    let pool = Pool::new(1).unwrap();
    let job = Job::start(&pool, |progress| progress.sleep(2 * PATIENCE));
    wait_until(|| pool.running() == 1);
    drop(job);
    wait_until(|| pool.running() == 0);
}

#[test]
fn a_paused_pool_holds_up_neither_cancel_nor_wait() {
    let pool = Pool::new(1).unwrap();
    pool.pause();
    let cancelled = Job::<()>::start(&pool, |_| panic!("must not start"));
    cancelled.cancel();
    assert!(cancelled.is_done());
    assert_eq!(cancelled.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(Job::start(&pool, |_| Ok(3)).wait().unwrap(), 3);
}
