//! Access to a folder of the user's files that cannot leave it.
