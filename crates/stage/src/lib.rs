//! The built-in surface: a stored world with assets and captures.
