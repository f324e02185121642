//! Prints each line of a folder's files that would be masked, and each file withheld as secret.
//!
//! `cargo run -p challenge-plans-project --example masks -- FOLDER`

#![allow(clippy::print_stdout)]

use challenge_plans_project::admission::Admission;
use challenge_plans_project::dirs::slashed;
use challenge_plans_project::text::decode_lossy;
use verdict::Exclusion;
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("name a folder")?;
    let (admission, mut lines, mut masked_lines) = (Admission::default(), 0, 0);
    for entry in WalkDir::new(&folder).into_iter().filter_entry(|entry| entry.file_name() != ".git")
    {
        let entry = entry?;
        if !entry.file_type().is_file() {
            continue;
        }
        let (path, bytes) =
            (slashed(entry.path().strip_prefix(&folder)?), std::fs::read(entry.path())?);
        match admission.file(&path, &bytes) {
            Ok(masked) => {
                let text = decode_lossy(&bytes);
                for (number, (line, masked)) in (1..).zip(text.lines().zip(masked.lines())) {
                    lines += 1;
                    if line != masked {
                        masked_lines += 1;
                        println!("{path}:{number}: {:.200}", line.trim());
                    }
                }
            }
            Err(reason @ (Exclusion::Secret | Exclusion::Unreadable)) => {
                println!("{path}: {reason}")
            }
            Err(_) => {}
        }
    }
    println!("{masked_lines} of {lines} lines masked");
    Ok(())
}
