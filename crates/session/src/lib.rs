//! Routes actions to surfaces, with receipts, deadlines and cancellation.
