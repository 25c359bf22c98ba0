//! Compiles the code in the README and the manual.
