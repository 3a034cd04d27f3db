//! The worker process: one program, and two threads that can end it whatever it is doing.

mod console;
mod diagnosis;
mod operations;
mod realm;
mod source;

use std::{
    error::Error,
    io::{self, BufRead},
    process,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use cpu_time::ProcessTime;

use self::realm::Realm;
use crate::{
    watch::{Alarm, Watch},
    wire::{self, Opening},
};

/// How long an interrupted program has to unwind, which tells where it was.
const GRACE: Duration = Duration::from_millis(50);
/// Well above what the engine lets a program use.
const THREAD_STACK_BYTES: usize = 16 * realm::STACK_BYTES;

pub(crate) fn serve() -> ! {
    let watch = Arc::new(Watch::new(|| ProcessTime::now().as_duration()));
    let (requests, queue) = mpsc::sync_channel(1);

    // The pipe closes however the parent dies.
    let lifeline = Lifeline(watch.clone());
    thread::spawn(move || {
        let _lifeline = lifeline;
        io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|it| requests.send(it))
    });

    // If the thread cannot start, its lifeline is dropped all the same.
    let lifeline = Lifeline(watch.clone());
    _ = thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(move || {
        let lifeline = lifeline;
        _ = answer(&queue, &lifeline.0);
    });

    if watch.wait() == Alarm::Overdue {
        watch.arm(GRACE);
        if watch.wait() == Alarm::Overdue {
            process::exit(wire::OUT_OF_TIME);
        }
    }
    process::exit(0)
}

/// Ends the worker when the thread that holds it ends.
struct Lifeline(Arc<Watch>);

impl Drop for Lifeline {
    fn drop(&mut self) {
        self.0.close();
    }
}

fn answer(requests: &mpsc::Receiver<Vec<u8>>, watch: &Arc<Watch>) -> Result<(), Box<dyn Error>> {
    let mut pipe = io::stdout();
    wire::greet(&mut pipe)?;
    let Opening { budgets, start } = serde_json::from_slice(&requests.recv()?)?;

    realm::context(budgets, watch.clone())?.with(|ctx| {
        let realm = Realm::new(ctx, &start, budgets, watch)?;
        wire::write_reply(&mut pipe, &realm.start())?;
        for request in requests {
            wire::write_reply(&mut pipe, &realm.step(serde_json::from_slice(&request)?))?;
        }
        Ok(())
    })
}
