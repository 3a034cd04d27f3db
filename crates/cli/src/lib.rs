//! The ngram-spatial command.
