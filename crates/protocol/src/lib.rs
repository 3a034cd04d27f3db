//! Wire, bridge and world message types of the ngram spatial contract.
