//! Watches what a sandbox's processes use together. The kernel's limits are for each alone.

use std::fs;
use std::path::Path;
use std::time::Duration;

use verdict::proof::Limit;

const POLL: Duration = Duration::from_millis(50);
const MOST_PROCESSES: usize = 512;

/// What bubblewrap writes to `--info-fd`.
#[derive(serde::Deserialize)]
struct Info {
    #[serde(rename = "child-pid")]
    child: u32,
}

/// Ends when the sandbox that wrote `info` passes a limit.
pub(super) async fn excess(info: &Path, memory_bytes: u64) -> Limit {
    loop {
        tokio::time::sleep(POLL).await;
        if let Some(limit) = passed_limit(info, memory_bytes) {
            return limit;
        }
    }
}

fn passed_limit(info: &Path, memory_bytes: u64) -> Option<Limit> {
    let Info { child } = serde_json::from_slice(&fs::read(info).ok()?).ok()?;
    // Until the sandbox is set up, its root is ours. Only its own has the stage.
    let processes = fs::read_dir(format!("/proc/{child}/root{}/../proc", super::STAGE)).ok()?;
    let is_process =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit);
    let processes: Vec<_> = processes.flatten().filter(is_process).collect();
    if processes.len() > MOST_PROCESSES {
        return Some(Limit::Processes);
    }
    let kilobytes: u64 = processes.iter().filter_map(|entry| kilobytes(&entry.path())).sum();
    (kilobytes << 10 > memory_bytes).then_some(Limit::Memory)
}

/// Its memory, without the files that it has mapped.
fn kilobytes(process: &Path) -> Option<u64> {
    let status = fs::read(process.join("status")).ok()?;
    let size = |line: &str| {
        let size = line.strip_prefix("RssAnon:").or(line.strip_prefix("RssShmem:"))?;
        size.trim_end_matches("kB").trim().parse::<u64>().ok()
    };
    Some(String::from_utf8_lossy(&status).lines().filter_map(size).sum())
}
