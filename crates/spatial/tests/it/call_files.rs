use ngram_spatial::WrittenCall;

const LINES: &str = r#"{"name": "ar_speak", "arguments": {"text": "Voilà"}}
{"name": "ar_go_idle"}
"#;

fn error(file: &[u8]) -> String {
    WrittenCall::read_all(file).unwrap_err().to_string()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let calls = WrittenCall::read_all(LINES.as_bytes()).unwrap();
    assert_eq!(calls[0].arguments["text"], "Voilà");
    let marked = format!("\u{feff}{LINES}");
    for file in [
        LINES.replace('\n', "\r\n\r\n").into_bytes(),
        LINES.trim_end().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
        [b" \n".into(), serde_json::to_vec_pretty(&calls).unwrap()].concat(),
    ] {
        assert_eq!(WrittenCall::read_all(&file).unwrap(), calls);
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    assert!(error(format!("{LINES}{{\"name\": }}").as_bytes()).contains("line 3"));
    assert!(error(br#"{"name": "ar_speak", "argumnets": {}}"#).contains("`argumnets`"));
    assert!(error(b"{\"name\": \"\xe9\"}").contains("UTF-8"));
    assert_eq!(error(b" \n"), "it has no calls");

    let typo = error(format!(r#"{LINES}{{"name": "ar_speek"}}"#).as_bytes());
    assert!(typo.starts_with("call 3 (ar_speek)") && typo.contains("\"ar_speak\""), "{typo}");
}
