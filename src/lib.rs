//! A 2D collision solver for thousands to millions of bodies.
