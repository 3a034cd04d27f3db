use ngram_protocol::{
    limits,
    program::{Cause, Fault},
};
use ngram_script::Host;

use crate::{program, tick};

fn refused(source: &str) -> Fault {
    Host::for_tests().start(program(source)).wait().expect_err(source)
}

#[track_caller]
fn check(fault: &Fault, cause: Cause, expected: &str) {
    assert!(fault.cause == cause && fault.to_string().contains(expected), "{fault:?}");
}

#[test]
fn a_syntax_error_has_its_place_in_the_authors_source() {
    for (source, expected) in [
        ("let a = ;", "line 1, column 9: SyntaxError"),
        ("\n\n  let a = ;", "line 3, column 11: SyntaxError"),
        ("1;\r\nlet a = ;", "line 2, column 9: SyntaxError"),
        ("'żółć'; let a = ;", "line 1, column 17: SyntaxError"),
        ("return {\n  tick() {", "line 2, column 11: SyntaxError"),
        ("with (api) {}", "line 1"),
        ("await 1;", "line 1"),
    ] {
        check(&refused(source), Cause::Syntax, expected);
    }
}

#[test]
fn a_source_must_return_its_handlers_or_nothing() {
    for (source, expected) in [
        ("return { update() {} };", r#""update", but only tick and event"#),
        ("return { tick: 1 };", "tick must be a function"),
        ("return () => {};", "not a function"),
        ("return new Promise(() => {});", "cannot settle within 3s"),
        ("return Promise.reject(new Error('no'));", "Error: no"),
        ("JSON.parse('{');", "line 1"),
        ("'\0'", "NUL"),
    ] {
        check(&refused(source), Cause::Exception, expected);
    }
}

#[test]
fn an_exception_has_its_place_in_the_authors_source() {
    for (body, expected) in [
        ("  missing();", "line 2, column 3: ReferenceError: missing is not defined"),
        ("await null;\n  api.get('a').transform;", "line 3, column "),
        ("leaked = 1;", "leaked is not defined"),
        ("api.extra = 1;", "not extensible"),
        ("api.emit = 1;", "read-only"),
        ("api.state = {};", "api.state cannot be replaced"),
        ("api.emit({});", "api.emit takes an array"),
        ("throw 'up';", "threw up"),
        ("throw { code: 3 };", r#"threw {"code":3}"#),
        ("api.state.self = api.state;", "circular"),
    ] {
        check(&tick(body).unwrap_err(), Cause::Exception, expected);
    }
}

#[test]
fn a_fault_is_short_and_keeps_the_log() {
    let fault = tick("console.log('before'); throw new Error('é'.repeat(1e5));").unwrap_err();
    assert!(fault.to_string().chars().count() <= 300);
    assert_eq!(fault.log[0].text, "before");
}

#[test]
fn what_is_not_json_is_refused_where_it_is_emitted() {
    for (position, expected) in [
        ("[0, 0 / 0, 0]", "operations[0].patch.transform.position[1] is NaN"),
        ("[1 / 0, 0, 0]", "position[0] is infinite"),
        ("[0, 0, api.params.z]", "position[2] is undefined"),
        ("new Array(2 ** 32 - 1)", "position[0] is undefined"),
        ("[1n]", "not JSON"),
        ("((a) => (a[0] = a))([])", "cycle"),
        ("{ get x() { api.emit([]); } }", "getter called api.emit"),
    ] {
        let patch = format!("{{ transform: {{ position: {position} }} }}");
        let fault = tick(&format!("api.emit([{{ op: 'entity.patch', id: 'a', patch: {patch} }}])"));
        let fault = fault.unwrap_err();
        check(&fault, Cause::Exception, expected);
        assert_eq!(fault.position.unwrap().line, 2);
    }
}

#[test]
fn an_invalid_operation_is_named() {
    let body = "const op = (patch) => ({ op: 'entity.patch', id: 'a', patch });
        api.emit([op({}), op({ transform: { postion: [0, 0, 0] } })]);";
    let expected =
        r#"operations[1], entity.patch of "a": patch.transform.postion: unknown field `postion`"#;
    check(&tick(body).unwrap_err(), Cause::Output, expected);
}

#[test]
fn operations_are_allowed_up_to_their_limits() {
    let emit = |count, id: &str| {
        tick(&format!(
            "try {{ api.emit(Array({count}).fill({{ op: 'entity.delete', id: {id} }})); }} catch {{}}"
        ))
    };
    let most = limits::STEP_OPERATIONS;
    assert_eq!(emit(most, "'a'").unwrap().operations.len(), most);
    check(&emit(most + 1, "'a'").unwrap_err(), Cause::Exception, "may emit 2048 operations");
    check(&emit(4, "'a'.repeat(1e6)").unwrap_err(), Cause::Exception, "3072000 bytes");
}

#[test]
fn state_is_allowed_up_to_its_limit() {
    let fill =
        |chars: usize| tick(&format!("api.state.a = 'é'.repeat({})", chars - r#"{"a":""}"#.len()));
    assert_eq!(fill(limits::STATE_CHARS).err(), None);
    check(&fill(limits::STATE_CHARS + 1).unwrap_err(), Cause::Output, "32001 characters");
    check(&tick("api.state.toJSON = () => 1").unwrap_err(), Cause::Output, "cannot be stored");
}

#[test]
fn a_value_of_the_wrong_type_is_named_by_its_path() {
    for (operation, path) in [
        (
            "op: 'entity.patch', patch: {transform: {position: {x: 1}}}",
            ": patch.transform.position: ",
        ),
        ("op: 'body.impulse', impulse: [0, 'up', 0]", ": impulse[1]: "),
    ] {
        let fault = tick(&format!("api.emit([{{id: 'a', {operation}}}]);")).unwrap_err();
        check(&fault, Cause::Output, path);
    }
}

#[test]
fn a_source_that_leaves_nothing_to_run_is_warned() {
    for (source, warnings) in
        [("function tick() {}", 1), ("setInterval(() => {}, 9);", 0), ("return { event() {} };", 0)]
    {
        let (_, output) = Host::for_tests().start(program(source)).wait().expect(source);
        assert_eq!(output.log.len(), warnings, "{source}");
    }
}
