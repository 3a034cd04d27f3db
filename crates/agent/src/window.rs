//! How much of a conversation a model is shown.

use serde_json::json;

use crate::{Content, Exchange, Round};

/// Tokenizers differ. JSON comes to about three bytes a token, and prose to more.
const BYTES_A_TOKEN: usize = 3;
const TOKENS_AN_IMAGE: usize = 1_600;
/// The latest results with pictures that keep them.
const VISUAL_RESULTS: usize = 2;
/// What an old receipt is cut to. Its status and its error come first.
const STUB_BYTES: usize = 300;
const STUB_MARK: &str = "… [The rest was dropped to save room.]";

pub(crate) fn text_tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_A_TOKEN)
}

fn content_tokens(content: &Content) -> usize {
    text_tokens(&content.to_string()) + content.images().len() * TOKENS_AN_IMAGE
}

fn round_tokens(Round { reply, receipts }: &Round) -> usize {
    let receipts: usize = receipts.iter().map(|receipt| content_tokens(&receipt.content)).sum();
    text_tokens(&json!(reply).to_string()) + receipts
}

pub(crate) fn exchange_tokens(Exchange { observation, input, rounds }: &Exchange) -> usize {
    let rounds: usize = rounds.iter().map(round_tokens).sum();
    observation.as_deref().map_or(0, text_tokens) + content_tokens(input) + rounds
}

pub(crate) fn tokens(exchanges: &[Exchange]) -> usize {
    exchanges.iter().map(exchange_tokens).sum()
}

/// Drops the pixels of all but the latest results, as far as the model has seen them.
pub(crate) fn retire_pictures(exchanges: &mut [Exchange]) {
    let contents = exchanges.iter_mut().flat_map(Exchange::contents_mut).rev();
    let older = contents.filter(|it| !it.images().is_empty()).skip(VISUAL_RESULTS);
    older.filter(|it| it.is_seen()).for_each(Content::drop_images);
}

/// A copy of `exchanges` that is cut down to `room` tokens, or as near as can be. The latest input
/// and the latest round stay whole. What is missed least goes first, each kind oldest first:
/// earlier turns' tool calls, the bulk of this turn's receipts, earlier turns, this turn's rounds.
pub(crate) fn shortened(exchanges: &[Exchange], room: usize) -> Vec<Exchange> {
    let mut past = exchanges.to_vec();
    let Some(mut latest) = past.pop() else { return past };
    let mut excess = Excess(tokens(exchanges).saturating_sub(room));
    let last_round = latest.rounds.pop();

    excess.shrink(&mut past, exchange_tokens, Exchange::condense);
    excess.shrink(&mut latest.rounds, round_tokens, stub_receipts);
    excess.remove(&mut past, exchange_tokens);
    excess.remove(&mut latest.rounds, round_tokens);

    latest.rounds.extend(last_round);
    past.push(latest);
    past
}

/// Tokens that have yet to go.
struct Excess(usize);

impl Excess {
    fn shrink<T>(&mut self, items: &mut [T], size: fn(&T) -> usize, shrink: fn(&mut T)) {
        for item in items {
            if self.0 > 0 {
                let before = size(item);
                shrink(item);
                self.0 = (self.0 + size(item)).saturating_sub(before);
            }
        }
    }

    fn remove<T>(&mut self, items: &mut Vec<T>, size: fn(&T) -> usize) {
        items.retain(|item| {
            let enough = self.0 == 0;
            self.0 = self.0.saturating_sub(size(item));
            enough
        });
    }
}

fn stub_receipts(round: &mut Round) {
    for Content { text, .. } in round.receipts.iter_mut().map(|receipt| &mut receipt.content) {
        if text.len() > STUB_BYTES + STUB_MARK.len() {
            text.replace_range(text.floor_char_boundary(STUB_BYTES).., STUB_MARK);
        }
    }
}
