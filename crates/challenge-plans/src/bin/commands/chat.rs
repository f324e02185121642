#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> crate::exit::Exit {
    anyhow::bail!("this command is not built yet")
}
