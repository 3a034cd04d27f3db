//! Choices, as values. Nothing here is contacted.

use ngram_agent::{Api, Provider, Settings, SettingsError};

fn described(settings: Settings) -> Result<String, SettingsError> {
    Provider::new(settings).map(|provider| provider.to_string())
}

#[test]
fn each_api_has_its_makers_address_and_needs_a_key_there() {
    let makers = [
        (Api::Responses, "https://api.openai.com/v1"),
        (Api::Chat, "https://api.openai.com/v1"),
        (Api::Anthropic, "https://api.anthropic.com"),
    ];
    for (api, address) in makers {
        assert_eq!(described(Settings::new(api, "m")), Err(SettingsError::NoKey(api)));
        let keyed = Settings { key: Some(" key\n".into()), ..Settings::new(api, "m") };
        assert_eq!(described(keyed), Ok(format!("m at {address}")));
    }
}

#[test]
fn what_cannot_be_sent_is_refused_without_repeating_it() {
    let at = |url: &str| Settings { base_url: Some(url.into()), ..Settings::new(Api::Chat, "m") };
    assert_eq!(described(at("http://localhost:1/v1/")), Ok("m at http://localhost:1/v1".into()));
    for url in ["localhost:1", "http://me:secret@localhost", "http://localhost/?key=secret"] {
        let refusal = described(at(url)).unwrap_err();
        assert!(
            matches!(refusal, SettingsError::BaseUrl(_)) && !refusal.to_string().contains("secret")
        );
    }
    let quoted = Settings { key: Some("“key”".into()), ..at("http://localhost:1") };
    assert_eq!(described(quoted), Err(SettingsError::BadKey(Api::Chat)));
    assert_eq!(described(Settings::new(Api::Chat, " ")), Err(SettingsError::Model));
    assert_eq!(described(Settings::default()), Err(SettingsError::Api));
}

#[test]
fn a_fallback_for_another_api_gives_nothing() {
    let local =
        Settings { base_url: Some("http://localhost:1".into()), ..Settings::new(Api::Chat, "a") };
    let named = Settings { model: Some("b".into()), ..Settings::default() };
    assert_eq!(described(named.or(local.clone())), Ok("b at http://localhost:1".into()));
    let other = Settings::new(Api::Anthropic, "c");
    assert_eq!(other.clone().or(local), other);
}
