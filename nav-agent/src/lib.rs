//! Requests, agents and crowds of worldnav, under a frame budget.
