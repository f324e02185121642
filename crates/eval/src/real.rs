//! Measures reviews of real plans and changes against a plain request to the same model.
//!
//! The stages are [`checkout`], [`review`], [`judge`] and [`score`]. Only the last two use a
//! case's defects.

pub mod case;
pub mod checkout;
pub mod exchange;
pub mod judge;
mod pipeline;
pub mod review;
pub mod score;
pub mod waiting;
