//! `shell.yaml`, as people write and save it.

use std::fs;

use ngram_spatial::{Mind, ShellFile, agent::Api};
use serde_json::json;

/// Reads `content` in a folder that has a body and a clip, beside a file that is outside.
fn read(content: impl AsRef<[u8]>) -> Result<ShellFile, String> {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("ada");
    fs::create_dir_all(folder.join("clips")).unwrap();
    for file in ["ada/Zoë.vrm", "ada/clips/wave 2.GLB", "outside.glb"] {
        fs::write(parent.path().join(file), "").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside.glb", folder.join("link.glb")).unwrap();
    fs::write(folder.join("shell.yaml"), content).unwrap();
    ShellFile::read(&folder).map_err(|error| error.to_string())
}

const ADA: &str = "\
name: Zoë
model: ./Zoë.vrm
scale: 2
animationPack:
  idle: Breathing
  wave: clips\\wave 2.GLB
voice:
  voice: Samantha
  speed: '1.2'
";

#[test]
fn files_become_addresses_however_the_text_was_saved() {
    let windows = format!("\u{feff}---\n{ADA}").replace('\n', "  \r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [ADA.as_bytes(), windows.as_bytes(), &utf16] {
        let expected = json!({
            "slug": "stage", "name": "Zoë", "model": "/shells/stage/Zo%C3%AB.vrm", "scale": 2.0,
            "animationPack": {"idle": "Breathing", "wave": "/shells/stage/clips/wave%202.GLB"},
            "voice": {"voice": "Samantha", "speed": 1.2}, "behaviorPack": [], "behaviors": [],
        });
        assert_eq!(json!(read(saved).unwrap().shell), expected);
    }
    for blank in ["", "# Nothing yet\n", "name:\nvoice:\nbinding:\n"] {
        assert_eq!(read(blank).unwrap().shell.model.as_deref(), Some("default"));
    }
}

#[test]
fn a_file_for_another_gateway_fits_and_what_it_loses_is_listed() {
    let shell = read(
        "name: Rook\ndescription: A guide.\nmodel: default\nanimationPack: standard\n\
         behaviorPack: [look-at-user]\nplacement: {mode: floor}\n\
         voice: {provider: openai, voice: onyx, speed: 1, apiKey: secret}\n\
         binding:\n  type: openai\n  model: gpt-4o\n  system: Be kind.\n  options: {top_p: 1}",
    )
    .unwrap();
    assert_eq!(shell.prompt, "Your name is Rook.\n\nA guide.\n\nBe kind.");
    let unused = ["behaviorPack", "voice.provider", "voice.voice", "voice.apiKey", "placement"];
    assert_eq!(shell.unused, unused);
    assert_eq!(json!(shell.shell.voice), json!({"speed": 1.0}));
    let Some(Mind::Model(model)) = shell.mind else { panic!("it has no model") };
    assert_eq!((model.api, json!(model.extra)), (Some(Api::Chat), json!({"top_p": 1})));

    let options = "{bridgeUrl: 'ws://localhost:1', turnTimeoutSeconds: 90, connectionId: a}";
    let shell = read(format!("binding: {{type: ngram_entity, options: {options}}}")).unwrap();
    assert!(matches!(shell.mind, Some(Mind::Bridge { url: Some(url), .. }) if url.ends_with(":1")));
    assert_eq!(shell.turn_deadline.unwrap().as_secs(), 90);
}

#[test]
fn a_mistake_is_named_and_no_key_is_quoted() {
    let mistakes = [
        ("voice:\n  apiKey: secret\n  sped: 1", "`sped`"),
        ("name: A\nmodle: default", "line 2"),
        ("name: A\nname: B", "name"),
        ("scale: 0", "scale: it is from 0.001"),
        ("scale: 1,5", "line 1"),
        ("model: absent.glb", "model: \"absent.glb\" is no file inside"),
        ("model: ../outside.glb", "is no file inside"),
        ("animationPack: {wave: link.glb}", "animationPack.wave"),
        ("animationPack: [wave]", "a map from states to clips"),
        ("binding: {api: gemini}", "responses, chat or anthropic"),
        ("binding: {type: entity}", "ngram_entity"),
        ("binding: {model: m, bridgeUrl: 'ws://localhost:1'}", "keep one"),
        ("binding: {type: ngram_entity, options: {bridgeURL: a}}", "bridgeURL"),
    ];
    for (content, expected) in mistakes {
        let Err(message) = read(content) else { panic!("{content} was taken") };
        assert!(message.contains("shell.yaml") && message.contains(expected), "{message}");
        assert!(!message.contains("secret"), "{message}");
    }
}
