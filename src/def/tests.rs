//! Tests of checking, splitting and weighing.
