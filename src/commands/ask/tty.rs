//! The terminal's modes, which are put back however a command ends.

pub use platform::{Modes, can_redraw};

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io::{Write, stdout};

    use rustix::process::getpgrp;
    use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

    const MARK_PASTES: &str = "\x1b[?2004h";
    const LEAVE_PASTES: &str = "\x1b[?2004l";

    /// Stdout is a terminal that moves its cursor, and this is no job in the background.
    pub fn can_redraw() -> bool {
        !is_dumb() && tcgetpgrp(stdout()).is_ok_and(|group| group == getpgrp())
    }

    fn is_dumb() -> bool {
        std::env::var_os("TERM").is_some_and(|term| term == "dumb")
    }

    /// The modes as they were. Dropping it restores them.
    pub struct Modes {
        tty: File,
        saved: Termios,
    }

    impl Modes {
        pub fn save() -> Option<Self> {
            let tty = File::options().read(true).write(true).open("/dev/tty").ok()?;
            Some(Self { saved: tcgetattr(&tty).ok()?, tty })
        }

        /// Keeps what is typed for later, unseen. With `keep_pastes`, the lines of a paste will
        /// then still be known as one text.
        pub fn hold_input(mut self, keep_pastes: bool) -> Self {
            let mut modes = self.saved.clone();
            modes.local_modes -= LocalModes::ECHO;
            if keep_pastes {
                // Waiting input is cut to a few KB a line otherwise.
                modes.local_modes -= LocalModes::ICANON;
                let _ = self.tty.write_all(MARK_PASTES.as_bytes());
            }
            let _ = tcsetattr(&self.tty, OptionalActions::Now, &modes);
            self
        }

        /// Whether a line editor has yet to take the terminal over.
        pub fn await_editor(&self) -> bool {
            let is_untouched = |now: Termios| now.local_modes == self.saved.local_modes;
            !is_dumb() && tcgetattr(&self.tty).is_ok_and(is_untouched)
        }
    }

    impl Drop for Modes {
        fn drop(&mut self) {
            let _ = tcsetattr(&self.tty, OptionalActions::Now, &self.saved);
            if !is_dumb() {
                let _ = self.tty.write_all(LEAVE_PASTES.as_bytes());
            }
        }
    }
}

/// A console's modes end with the process that set them.
#[cfg(not(unix))]
mod platform {
    use std::io::{IsTerminal, stdout};

    pub fn can_redraw() -> bool {
        // Choosing a stream is what turns a console's escape sequences on.
        let choice = anstream::stdout().current_choice();
        stdout().is_terminal() && choice == anstream::ColorChoice::AlwaysAnsi
    }

    pub enum Modes {}

    impl Modes {
        pub fn save() -> Option<Self> {
            None
        }

        pub fn hold_input(self, _: bool) -> Self {
            self
        }

        pub fn await_editor(&self) -> bool {
            false
        }
    }
}
