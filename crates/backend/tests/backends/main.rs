#![cfg(unix)]

mod conformance;
mod support;
