//! Scripted replies here test the pipeline and the scoring. They say nothing of any model.
#![cfg(unix)]

mod cases;
mod exchange;
mod live;
mod real;
mod recorded;
mod scoring;
mod support;
