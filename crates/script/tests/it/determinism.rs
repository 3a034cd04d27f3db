use ngram_protocol::{program::Start, wire::Millis};
use serde_json::json;

use crate::{at, logged, program, run, tick, ticking};

#[test]
fn the_seed_decides_the_random_numbers() {
    let body = "api.state.all = Array.from({ length: 1000 }, Math.random)";
    let numbers = |seed| -> Vec<f64> {
        let output = run(Start { seed, ..ticking(body) }, [at(1.0)]).remove(0);
        serde_json::from_value(output.state["all"].clone()).unwrap()
    };
    let first = numbers(7);
    assert_eq!(first, numbers(7));
    assert_ne!(first, numbers(8));
    assert!(first.iter().all(|number| (0.0..1.0).contains(number)));
    assert!((450.0..550.0).contains(&first.iter().sum::<f64>()));
}

#[test]
fn every_way_to_ask_the_time_reads_the_programs_clock() {
    let body = r#"
        class Later extends Date {}
        const dates = [new Date(), new Later(), new (new Date(0).constructor)(), Date.now()];
        api.state.all = [...dates.map(Number), Date.parse(Date()), performance.now()];
        api.state.others = [+new Date(5), new Date(0).getHours(), new Later() instanceof Date];"#;
    let output = &run(Start { epoch: Millis(60_000), ..ticking(body) }, [at(2.0)])[0];
    assert_eq!(output.state["all"], json!([62_000, 62_000, 62_000, 62_000, 62_000, 2_000]));
    assert_eq!(output.state["others"], json!([5, 0, true]));
}

#[test]
fn timers_fire_on_the_programs_clock_before_the_tick() {
    let source = r#"
        setTimeout(console.log, 1500, "once");
        clearTimeout(setTimeout(console.log, 0, "never"));
        const id = setInterval(() => { console.log("again"); if (api.time > 11) clearInterval(id); }, 1000);
        return { tick() { console.log(api.time); } };"#;
    let outputs = run(Start { time: 10.0, ..program(source) }, [10.5, 11.0, 12.0, 13.0].map(at));
    let lines: Vec<_> = outputs.iter().flat_map(logged).collect();
    assert_eq!(lines, ["10.5", "again", "11", "once", "again", "12", "13"]);
}

#[test]
fn a_step_may_await_a_timer_that_fits_in_its_budget() {
    let sleep = |millis| tick(&format!("await new Promise((wake) => setTimeout(wake, {millis}))"));
    assert_eq!(sleep(100).err(), None);
    assert!(sleep(1000).unwrap_err().message.contains("cannot settle within 500ms"));
}
