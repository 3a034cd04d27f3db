//! Builds refusals. A rule names its own field, and each caller adds the path that leads to it.

use ngram_protocol::{
    did_you_mean,
    wire::{Failure, FailureCode},
    world::Word,
};

/// Refuses the value of `field`.
pub(crate) fn invalid<T>(field: &str, message: impl ToString) -> Result<T, Failure> {
    Err(Failure::new(FailureCode::InvalidArgument, message).at(field))
}

/// There is no `noun` called `id`.
pub(crate) fn missing<'a>(noun: &str, id: &str, known: impl Iterator<Item = &'a str>) -> Failure {
    let suggestion = did_you_mean(id, known);
    Failure::new(FailureCode::NotFound, format!("There is no {noun} {id:.96?}.{suggestion}"))
}

/// Moves a refusal's path under `parent`.
pub(crate) fn within(parent: impl std::fmt::Display) -> impl FnOnce(Failure) -> Failure {
    move |failure| match &failure.path {
        Some(field) => {
            let path = format!("{parent}.{field}");
            failure.at(path)
        }
        None => failure.at(parent.to_string()),
    }
}

/// Adds the state that a refusal leaves the world in.
pub(crate) fn still_at(revision: u64) -> impl Fn(Failure) -> Failure + Copy {
    move |mut failure| {
        failure.message += &format!(" Nothing changed; the world is still at revision {revision}.");
        failure
    }
}

/// Refuses the first of the words in a payload's `field` that is not `known`.
pub(crate) fn check_words(
    field: &str,
    noun: &str,
    words: &[Word],
    known: &[&str],
) -> Result<(), Failure> {
    let Some(index) = words.iter().position(|word| !known.contains(&&**word)) else {
        return Ok(());
    };
    let Failure { message, .. } = missing(noun, &words[index], known.iter().copied());
    invalid(
        &format!("payload.{field}[{index}]"),
        format!("{message} There are: {}.", known.join(", ")),
    )
}
