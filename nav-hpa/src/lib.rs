//! The multi-level portal graph of worldnav.
