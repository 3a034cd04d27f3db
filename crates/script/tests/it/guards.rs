use std::time::Duration;

use ngram_protocol::program::{Cause, Fault};
use ngram_script::{Budgets, Host, Instance};

use crate::{at, program, started, tick, ticking};

/// Never checks for an interrupt, and would take hours.
pub(crate) const STUCK: &str = "Array.prototype.reverse.call({ length: 2 ** 40 })";

fn with_step_budget(step: Duration, body: &str) -> Instance {
    let budgets = Budgets { step, memory: 16 << 20, ..Budgets::default() };
    Host::for_tests().with_budgets(budgets).start(ticking(body)).wait().expect(body).0
}

fn stopped(millis: u64, body: &str) -> Fault {
    with_step_budget(Duration::from_millis(millis), body).step(at(1.0)).wait().expect_err(body)
}

#[test]
fn whatever_runs_too_long_is_stopped() {
    for body in [
        "while (true) {}",
        "for (;;) try { while (true) {} } catch {} finally { continue; }",
        "/^(a+)+$/.test('a'.repeat(50) + 'b')",
        "try { /^(a+)+$/.test('a'.repeat(50) + 'b') } catch {}",
        "for (;;) await null;",
        "const again = () => { Promise.resolve().then(again); }; again();",
        "await new Promise(() => { const again = () => setTimeout(again); again(); })",
        "new Array(2 ** 32 - 1).join('')",
        "new Array(2 ** 32 - 1).sort()",
        STUCK,
        "'a'.repeat(2e6).indexOf('a'.repeat(1e5) + 'b')",
        "const s = 'a'.repeat(1e6); for (;;) s.toUpperCase();",
        "const a = new Float64Array(1e6); for (;;) a.fill(1);",
        "(7n ** 300000n).toString()",
        "throw { toJSON() { for (;;) {} } };",
        "api.state.toJSON = () => { for (;;) {} };",
    ] {
        let fault = stopped(30, body);
        assert!(
            fault.cause == Cause::Time && fault.message.contains("over 30ms"),
            "{body}: {fault}"
        );
    }
}

#[test]
fn whatever_takes_too_much_memory_is_stopped() {
    for body in [
        "const all = []; for (;;) all.push({});",
        "globalThis.all = null; for (;;) all = { all };",
        "let all; for (;;) all = { all };",
        "const all = new Map(); for (let i = 0; ; i++) all.set(`k${i}`, i);",
        "new ArrayBuffer(2 ** 30)",
        "'a'.repeat(256e6)",
    ] {
        let fault = stopped(10_000, body);
        assert!(
            fault.cause == Cause::Memory && fault.message.contains("16 MiB"),
            "{body}: {fault}"
        );
    }
}

#[test]
fn running_out_of_memory_after_an_await_is_not_mistaken_for_success() {
    let fault = stopped(10_000, "await null; let all; for (;;) all = [all];");
    assert!(fault.message.contains("ran out of memory"), "{fault}");
}

#[test]
fn a_branching_chain_of_promises_runs_out_of_time_or_memory() {
    let body =
        "const two = () => { Promise.resolve().then(two); Promise.resolve().then(two); }; two();";
    let fault = stopped(30, body);
    assert!(matches!(fault.cause, Cause::Time | Cause::Memory), "{fault}");
}

#[test]
fn whatever_takes_too_much_stack_is_stopped() {
    for body in [
        "const down = () => 1 + down(); down();",
        "JSON.parse('['.repeat(1e6))",
        "let deep = []; for (let i = 0; i < 5e4; i++) deep = [deep]; JSON.stringify(deep);",
        "eval('('.repeat(1e6))",
    ] {
        let fault = stopped(10_000, body);
        assert!(
            fault.cause == Cause::Exception && fault.message.contains("stack"),
            "{body}: {fault}"
        );
    }
}

#[test]
fn an_endless_loop_is_reported_with_its_line_and_log() {
    let fault = tick("console.log('in');\nconst spin = () => { for (;;) Math.abs(1); };\nspin();");
    let fault = fault.unwrap_err();
    assert_eq!((fault.cause, fault.position.map(|it| it.line)), (Cause::Time, Some(3)));
    assert_eq!(fault.log[0].text, "in");
}

#[test]
fn a_start_that_never_ends_is_stopped() {
    let budgets = Budgets { start: Duration::from_millis(30), ..Budgets::default() };
    let outcome = Host::for_tests().with_budgets(budgets).start(program(STUCK)).wait();
    assert_eq!(outcome.unwrap_err().cause, Cause::Time);
}

#[test]
fn a_stuck_program_holds_up_nobody_and_takes_no_closure_with_it() {
    let mut counter = started(program("let n = 0; return { tick() { api.state.n = ++n; } };"));
    let mut stuck = Some(with_step_budget(Duration::MAX, STUCK).step(at(1.0)));
    for n in 1..=40 {
        let (next, output) = counter.step(at(1.0)).wait().unwrap();
        counter = next;
        assert_eq!(output.state["n"], n);
        assert!(stuck.as_mut().is_none_or(|it| it.try_take().is_none()));
        stuck.take_if(|_| n == 20);
    }
}
