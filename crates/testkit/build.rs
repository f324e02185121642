//! Builds the stand-in program, since Cargo builds no binaries of a dev-dependency.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=stand_in");
    let variable = |name| env::var_os(name).expect("Cargo sets this for build scripts");
    let status = Command::new(variable("RUSTC"))
        .args(["stand_in/main.rs", "--edition=2024", "-Cstrip=symbols", "-o"])
        .arg(PathBuf::from(variable("OUT_DIR")).join("stand-in"))
        .status()
        .expect("rustc starts");
    assert!(status.success(), "the stand-in did not compile");
}
