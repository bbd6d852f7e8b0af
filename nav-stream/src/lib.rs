//! Baked, streamed and editable worlds of worldnav.
