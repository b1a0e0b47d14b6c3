//! `pool`.

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rastile::pool::{Event, Job, MainQueue, Message, Pool, Port, Service, Worker};
use rastile::{ErrorKind, Result};

#[test]
fn a_pool_runs_loops_scopes_and_tasks() -> Result<()> {
    let pool = Pool::new(2)?;
    let sum = AtomicUsize::new(0);
    pool.for_each(4, |index| _ = sum.fetch_add(index, Relaxed));
    let mut counts = vec![0; pool.threads()];
    pool.for_each_with(&mut counts, 5, |count, _| *count += 1);
    assert_eq!((sum.into_inner(), counts.iter().sum::<usize>()), (6, 5));

    let mut numbers = pool.map(&[1, 2, 3], |number| number * 10);
    pool.for_each_chunk(&mut numbers, 2, |chunk, numbers| numbers[0] += chunk);
    pool.scope(|scope| scope.spawn(|_| numbers.push(40)));
    assert_eq!(numbers, [10, 20, 31, 40]);

    let done = Event::manual_reset();
    let signal = done.clone();
    pool.pause();
    pool.spawn(move |_| signal.set());
    assert!(pool.is_paused() && pool.queued() == 1);
    pool.resume();
    pool.wait_finish()?;
    assert!(done.is_set());
    Ok(())
}

#[test]
fn a_job_gives_a_result_or_is_cancelled() -> Result<()> {
    let pool = Pool::new(2)?;
    assert_eq!(Job::start(&pool, |progress| progress.check().map(|()| 7)).wait()?, 7);
    let endless = Job::start(&pool, |progress| progress.wait(&Event::auto_reset()));
    endless.cancel();
    assert_eq!(endless.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    Ok(())
}

#[test]
fn a_main_queue_runs_what_is_posted() {
    let (mut queue, mut log) = (MainQueue::<Vec<u8>>::new(), Vec::new());
    let poster = queue.poster();
    assert!(poster.post(|log| log.push(1)));
    assert!(poster.post_named("two", Duration::ZERO, |log| log.push(2)));
    assert!(queue.wait_timeout(Duration::ZERO) && queue.run(&mut log).is_empty());
    assert_eq!(log, [1, 2]);
}

pub struct Add(u32);

impl Message for Add {
    type Reply = u32;
}

pub struct Total(u32);

impl Service for Total {
    type Input = Add;
    type Output = Infallible;

    fn handle(&mut self, Add(number): Add, _: &mut Port<Infallible>) -> u32 {
        self.0 += number;
        self.0
    }
}

#[test]
fn a_worker_keeps_its_state_between_messages() -> Result<()> {
    let mut worker = Worker::start("total", || Total(0))?;
    worker.post(Add(2))?;
    assert_eq!(worker.ask(Add(3))?, 5);
    assert!(worker.request_close()? && !worker.is_alive());
    Ok(())
}
