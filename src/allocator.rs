//! Has the allocator give large buffers back to the system.

/// Once glibc has freed one large buffer, it keeps later ones in its heap, where their gaps add up
/// to a fifth of our peak. Setting the threshold, even to its default, stops that.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn return_large_buffers() {
    // SAFETY: this takes two integers, and no other thread has started.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 128 * 1024) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn return_large_buffers() {}
