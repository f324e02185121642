#![cfg(unix)]

mod billing;
mod clis;
mod conformance;
mod isolation;
mod local_model;
mod logins;
mod ollama;
mod routes;
mod servers;
mod settings;
mod several_families;
mod support;
mod tools;
