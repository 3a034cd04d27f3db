//! Several processes on one data folder.

use nix::sys::signal::Signal;

use crate::support::{Client, Home, Process, Tether, capture, create, ids, listens, observe};

/// The folder's owner, which has made the box `a`, and a guest.
fn pair(home: &Home) -> (Client, Client) {
    let mut owner = Client::open(home, &[]);
    owner.call("ar_world", create(&["a"])).completed();
    (owner, Client::open(home, &[]))
}

fn check_succession(leave: impl FnOnce(&mut Process)) {
    let home = Home::new();
    let (mut owner, mut guest) = pair(&home);
    guest.call("ar_world", create(&["b"])).completed();
    assert_eq!(ids(&owner.call("ar_world", observe()).completed()), ["a", "b"]);
    assert_eq!(guest.call("ar_request_capture", capture("a")).pictures().len(), 2);
    let token = home.instance().token;

    leave(&mut owner.process);
    guest.call("ar_world", create(&["c"])).completed();
    assert!(listens(&home.instance()));
    assert_eq!(home.instance().token, token);
    assert_eq!(home.entities(), ["a", "b", "c"]);
}

#[test]
fn the_guest_carries_on_when_the_owner_exits() {
    check_succession(|owner| drop(owner.finish().succeeded()));
}

#[test]
fn the_guest_carries_on_when_the_owner_is_killed() {
    check_succession(|owner| drop(owner.end_by(Signal::SIGKILL)));
}

#[test]
fn an_owner_that_is_leaving_finishes_its_guests_job() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let (mut owner, mut guest) = pair(&home);
    let id = guest.begin("ar_blender", tether.held("result = 7"));
    let mut script = tether.catch();
    owner.process.close_input();
    guest.call("ar_world", create(&["b"])).completed();
    script.release();
    assert_eq!(guest.answer(id).completed()["result"]["result"], 7);
    owner.process.finish().succeeded();
}

#[test]
fn a_call_that_dies_with_the_owner_is_unknown_and_not_resent() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let (mut owner, mut guest) = pair(&home);
    let id = guest.begin("ar_blender", tether.held(""));
    let script = tether.catch();
    owner.process.end_by(Signal::SIGKILL);
    script.assert_blender_ends();
    guest.answer(id).with_status("unknown");
    guest.call("ar_world", observe()).completed();
}

#[test]
fn a_guest_that_dies_takes_its_job_along() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let (mut owner, mut guest) = pair(&home);
    guest.begin("ar_blender", tether.held(""));
    let script = tether.catch();
    guest.process.end_by(Signal::SIGKILL);
    script.assert_blender_ends();
    owner.call("ar_world", observe()).completed();
}

#[test]
fn commands_started_together_all_land_once() {
    let home = Home::new();
    let names: Vec<_> = (0..8).map(|i| format!("box{i}")).collect();
    let start = |name| home.start(&["call", "ar_world", &create(&[name]).to_string()]);
    for mut call in names.iter().map(start).collect::<Vec<_>>() {
        call.finish().succeeded();
    }
    let mut made = home.entities();
    made.sort();
    assert_eq!(made, names);
}

#[test]
fn a_setting_that_the_owner_lacks_is_refused() {
    let home = Home::new();
    let _server = home.serve(&[]);
    home.run(&["call", "ar_inspect_surface", "--workspace", "."]).refused(1, "workspace");
    home.run(&["serve"]).refused(1, "already serves");
}
