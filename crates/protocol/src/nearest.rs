//! Finds the name that a misspelling was meant to be.

/// Below this similarity, a suggestion misleads more often than it helps.
const LEAST_SIMILARITY: f64 = 0.5;

/// The candidate most like `name`, if any is alike. Case, `_` and `-` do not count.
///
/// ```
/// assert_eq!(ngram_protocol::nearest("postion", ["scale", "position"]), Some("position"));
/// assert_eq!(ngram_protocol::nearest("mass", ["scale", "position"]), None);
/// ```
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = fold(name);
    candidates
        .into_iter()
        .map(|candidate| (similarity(&name, &fold(candidate)), candidate))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .min_by(|(a, _), (b, _)| b.total_cmp(a))
        .map(|(_, candidate)| candidate)
}

/// ` Did you mean "…"?`, to append to a message, or nothing when no candidate is alike.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map(|name| format!(" Did you mean {name:?}?")).unwrap_or_default()
}

/// Edit distance is quadratic, so only the start of a very long name is compared.
fn fold(name: &str) -> String {
    name.chars().filter(|c| !"_-".contains(*c)).flat_map(char::to_lowercase).take(128).collect()
}

fn similarity(a: &str, b: &str) -> f64 {
    let edits = strsim::normalized_damerau_levenshtein(a, b);
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let abbreviates = short.len() > 1 && (long.starts_with(short) || long.ends_with(short));
    if abbreviates { 0.6 + 0.4 * edits } else { edits }
}
