//! Programs in real workers.

mod api;
mod determinism;
mod faults;
mod guards;
#[cfg(target_os = "linux")]
mod processes;

use ngram_protocol::program::{Data, Fault, Output, Start, Step};
use ngram_script::{Host, Instance};
use serde_json::Value;

ngram_script::test_worker!();

fn program(source: &str) -> Start {
    Start { source: source.into(), ..Start::default() }
}

fn started(start: Start) -> Instance {
    Host::for_tests().start(start).wait().expect("the program starts").0
}

fn at(time: f64) -> Step {
    Step { time, dt: 0.05, ..Step::default() }
}

fn ticking(body: &str) -> Start {
    program(&format!("return {{ async tick() {{\n{body}\n}} }};"))
}

/// Runs `body` as one tick. Its first line is line 2.
fn tick(body: &str) -> Result<Output, Fault> {
    started(ticking(body)).step(at(0.05)).wait().map(|(_, output)| output)
}

/// The outputs of the steps, none of which may fail.
fn run(start: Start, steps: impl IntoIterator<Item = Step>) -> Vec<Output> {
    let (mut instance, mut outputs) = (started(start), Vec::new());
    for step in steps {
        let (next, output) = instance.step(step).wait().expect("the step succeeds");
        instance = next;
        outputs.push(output);
    }
    outputs
}

fn data(object: Value) -> Data {
    serde_json::from_value(object).expect("it is an object")
}

fn logged(output: &Output) -> Vec<&str> {
    output.log.iter().map(|line| &*line.text).collect()
}
