//! HTTP and WebSocket: access rules, the surface socket and the Entity bridge.
