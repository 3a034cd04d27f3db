//! The agent's body and panels, as state.
