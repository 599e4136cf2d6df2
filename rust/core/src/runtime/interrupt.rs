//! Lets the caller end a long kernel, as on Ctrl-C.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::time::{Duration, Instant};

const POLL_EVERY: Duration = Duration::from_millis(50);

/// The payload with which an interrupted kernel unwinds.
pub struct Interrupted;

#[derive(Clone, Copy)]
struct Watch {
    should_stop: fn() -> bool,
    asked: Instant,
}

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

/// Has the checkpoints of this thread ask `should_stop` from time to time.
pub fn watch(should_stop: fn() -> bool) {
    let asked = Instant::now();
    WATCH.set(Some(Watch { should_stop, asked }));
}

/// Unwinds with [`Interrupted`] if the caller wants to stop. Costs one look at the clock.
pub fn checkpoint() {
    if let Some(Watch { should_stop, asked }) = WATCH.get()
        && asked.elapsed() > POLL_EVERY
    {
        if should_stop() {
            resume_unwind(Box::new(Interrupted));
        }
        watch(should_stop);
    }
}
