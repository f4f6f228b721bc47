//! Everything that reaches standard output or standard error.

mod data;
mod page;
mod progress;
mod table;
pub mod words;
pub mod yaml;

use std::{
    borrow::Cow,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Error, Result};

pub use data::{Data, DataFormat, List, harden};
pub use page::{Page, Tone};
pub use progress::Progress;
pub use table::{Cell, Table};

use crate::input::Faults;

static READER_LEFT: AtomicBool = AtomicBool::new(false);

/// A reader that went away is no failure: the command still finishes, and its exit status still tells the truth.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_LEFT.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written.context("cannot write to standard output"),
    }
}

/// Whether a watch has anyone left to print for.
pub fn has_reader() -> bool {
    !READER_LEFT.load(Ordering::Relaxed)
}

/// One line on standard output.
pub fn say(line: impl AsRef<str>) -> Result<()> {
    write(format!("{}\n", escape(line.as_ref())).as_bytes())
}

/// One line on standard error.
pub fn note(line: impl AsRef<str>) {
    write_aside(&format!("{}\n", escape(line.as_ref())));
}

/// There is nowhere to report a failure of standard error.
pub fn write_aside(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

pub fn report(error: &Error) {
    if let Some(Faults(lines)) = error.downcast_ref() {
        return lines.iter().for_each(note);
    }
    for (index, line) in with_causes(error).lines().enumerate() {
        note(format!("{}{line}", if index == 0 { "error: " } else { "  " }));
    }
}

/// Libraries repeat a cause in the message of its wrapper, and tonic's wrapper says nothing.
pub fn with_causes(error: &Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).filter(|cause| !cause.is::<tonic::transport::Error>()) {
        let cause = cause.to_string();
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

/// Characters that a terminal would act on, or that hide or reorder the text around them.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Keeps text from users and spokes as text, on one line.
fn escape(text: &str) -> Cow<'_, str> {
    replace(text, is_unsafe, |c| c.escape_default().to_string())
}

fn replace(text: &str, unwanted: impl Fn(char) -> bool, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&unwanted) {
        return text.into();
    }
    let mut replaced = String::with_capacity(text.len());
    text.chars().for_each(|c| if unwanted(c) { replaced += &spell(c) } else { replaced.push(c) });
    replaced.into()
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(escape("ä\x1b[2J\r\n\u{9b}\u{202e}"), r"ä\u{1b}[2J\r\n\u{9b}\u{202e}");
    }

    #[test]
    fn each_cause_is_printed_once() {
        let error = anyhow!("refused").context("dial: refused").context("cannot reach the hub");
        assert_eq!(with_causes(&error), "cannot reach the hub: dial: refused");
    }
}
