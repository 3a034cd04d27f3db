//! The world document and the rules for editing it.
