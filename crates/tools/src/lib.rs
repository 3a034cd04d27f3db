//! The spatial tools: argument types, schemas, coercion, validation and results.
