//! A time limit that does not run while this process is suspended.
//!
//! After Ctrl-Z, replies that arrived meanwhile are waiting to be read. A plain timer would fire
//! first, and have them paid for again.

use std::pin::pin;
use std::time::{Duration, Instant};

const STEP: Duration = Duration::from_millis(200);

/// None if `work` takes longer than `limit`.
pub async fn timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let (mut work, mut left) = (pin!(work), limit);
    loop {
        let (start, step) = (Instant::now(), left.min(STEP));
        if let Ok(value) = tokio::time::timeout(step, &mut work).await {
            return Some(value);
        }
        // A step that ends this late was not spent waiting, so it does not count.
        if start.elapsed() < step + STEP * 2 {
            left = left.checked_sub(start.elapsed()).filter(|left| !left.is_zero())?;
        }
    }
}

pub async fn sleep(limit: Duration) {
    timeout(limit, std::future::pending::<()>()).await;
}
