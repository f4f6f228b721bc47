//! Live progress on a terminal, and plain lines in a pipe.

use std::{io::IsTerminal, time::Duration};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::{escape, say};

pub struct Progress {
    on_terminal: bool,
    /// Made when there is first something to wait for. It clears itself when dropped.
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        Self { on_terminal: std::io::stdout().is_terminal() && !console::is_dumb(), bar: None }
    }

    /// A line that stays.
    pub fn announce(&self, line: &str) -> Result<()> {
        self.bar.as_ref().map_or_else(|| say(line), |bar| bar.suspend(|| say(line)))
    }

    /// A state that a later one replaces.
    pub fn changed(&mut self, line: &str) -> Result<()> {
        if !self.on_terminal {
            return say(line);
        }
        self.passing(line);
        Ok(())
    }

    /// A state too slight for a line of its own, which only a terminal shows.
    pub fn passing(&mut self, line: &str) {
        if self.on_terminal {
            self.bar.get_or_insert_with(new_bar).set_message(escape(line).into_owned());
        }
    }

    pub fn measure(&self, done: usize, total: usize) {
        if let Some(bar) = &self.bar {
            bar.set_length(total.max(1) as u64);
            bar.set_position(done as u64);
        }
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:>3} {bar:16.green/dim} {wide_msg}");
    let bar = ProgressBar::with_draw_target(Some(1), ProgressDrawTarget::stdout())
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
