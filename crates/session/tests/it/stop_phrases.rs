//! What counts as saying Stop.

use ngram_session::is_stop_phrase;
use proptest::{prelude::*, test_runner::RngSeed};

#[test]
fn only_a_whole_phrase_stops() {
    for text in
        ["stop", "Okay, cancel now!", "please END the turn.", "/stop", "stop, stop, end turn"]
    {
        assert!(is_stop_phrase(text), "{text}");
    }
    for text in
        ["", "ok", "stop dancing", "do not stop", "stop, cancel", "end the", "stop_", "stopé"]
    {
        assert!(!is_stop_phrase(text), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn any_other_word_anywhere_makes_it_ordinary_speech(
        phrase in "((ok|Okay|please)[ ,]){0,3}(stop|Cancel|end turn|end the turn)\
                   ([ ,!](now|please|STOP|end turn|end the turn)){0,3}[.!?]{0,2}",
        word in "[a-z]{0,5}q",
        at in any::<prop::sample::Index>(),
    ) {
        prop_assert!(is_stop_phrase(&phrase));
        let (before, after) = phrase.split_at(at.index(phrase.len() + 1));
        let interrupted = format!("{before} {word} {after}");
        prop_assert!(!is_stop_phrase(&interrupted));
    }
}
