//! Stands on a sandbox's PATH for a CLI. It tells the test how it was started, then does as told.

mod wire;

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs};

fn main() -> io::Result<()> {
    let mut arguments = env::args();
    let called = PathBuf::from(arguments.next().unwrap_or_default());
    // The link that it was started by lies beside a file with the test's address.
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = called.parent().map(PathBuf::from).into_iter().chain(env::split_paths(&path));
    let address = folders.find_map(|folder| fs::read_to_string(folder.join(".address")).ok());
    let mut test = TcpStream::connect(address.ok_or(io::ErrorKind::NotFound)?)?;
    test.set_nodelay(true)?;

    let name = called.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let folder = env::current_dir()?.to_string_lossy().into_owned();
    wire::send(&mut test, &[name, process::id().to_string(), folder])?;
    wire::send(&mut test, &arguments.collect::<Vec<_>>())?;
    let variables = env::vars_os().flat_map(|(name, value)| [name, value]);
    wire::send(&mut test, &variables.map(|text| text.into_encoded_bytes()).collect::<Vec<_>>())?;

    let mut extra_variables = Vec::new();
    loop {
        let order = wire::receive(&mut test)?;
        match order.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["read"] => {
                let mut input = Vec::new();
                io::stdin().read_to_end(&mut input)?;
                wire::send(&mut test, &[input])?;
            }
            ["read-line"] => {
                let mut line = String::new();
                io::stdin().read_line(&mut line)?;
                wire::send(&mut test, &[line])?;
            }
            ["stdout", text] => {
                io::stdout().write_all(text.as_bytes())?;
                io::stdout().flush()?;
            }
            ["stderr", text] => io::stderr().write_all(text.as_bytes())?,
            ["flood"] => loop {
                io::stdout().write_all(&[b'x'; 65_536])?;
            },
            ["grandchild"] => drop(Command::new("sleep").arg("600").spawn()?),
            ["set", name, value] => extra_variables.push((name.to_owned(), value.to_owned())),
            ["exec", program, ref arguments @ ..] => {
                return Err(Command::new(program).args(arguments).envs(extra_variables).exec());
            }
            ["exit", code] => process::exit(code.parse().unwrap_or(1)),
            _ => return Err(io::Error::other(format!("unknown order {order:?}"))),
        }
    }
}
