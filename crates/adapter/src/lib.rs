//! Turns spatial tool calls into wire actions, and receipts into results.
