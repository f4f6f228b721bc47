//! Output for people. All text is escaped on its way in, so the only control characters are the page's own.

use anyhow::Result;
use console::Style;

use super::{Table, escape, write};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Good,
    Warning,
    Bad,
    Accent,
}

impl Tone {
    /// Colours only on a terminal, and not with `NO_COLOR`.
    pub(super) fn paint(self, escaped: &str) -> String {
        let style = match self {
            Self::Plain => return escaped.into(),
            Self::Strong => Style::new().bold(),
            Self::Good => Style::new().green(),
            Self::Warning => Style::new().yellow(),
            Self::Bad => Style::new().red(),
            Self::Accent => Style::new().cyan(),
        };
        // Tests compare text, also when they run on a terminal.
        if cfg!(test) { escaped.into() } else { style.apply_to(escaped).to_string() }
    }
}

#[derive(Default, PartialEq)]
pub struct Page {
    text: String,
    indent: usize,
}

impl Page {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.toned(Tone::Plain, text);
    }

    pub fn toned(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.push(&tone.paint(&escape(text.as_ref())));
    }

    /// Text whose line breaks are its own, such as YAML.
    pub fn lines(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(line));
    }

    pub fn table(&mut self, table: &Table) {
        table.lines().for_each(|line| self.push(&line));
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    /// A heading over an indented body. With no body, there is no heading either.
    pub fn section(&mut self, heading: impl AsRef<str>, fill: impl FnOnce(&mut Self)) {
        let mut body = Self { text: String::new(), indent: self.indent + 2 };
        fill(&mut body);
        if !body.text.is_empty() {
            if self.indent == 0 {
                self.gap();
            }
            self.toned(Tone::Strong, heading);
            self.text += &body.text;
        }
    }

    pub fn print(&self) -> Result<()> {
        write(self.text.as_bytes())
    }

    /// Replaces what the terminal shows with as much of the page as fits.
    pub fn redraw(&self) -> Result<()> {
        let (rows, columns) = console::Term::stdout().size();
        let lines = self.text.lines().take(usize::from(rows).saturating_sub(1));
        let lines: Vec<_> =
            lines.map(|line| console::truncate_str(line, usize::from(columns).saturating_sub(1), "")).collect();
        // Home, then erase the rest of each line and of the screen: clearing first would flicker.
        write(format!("\x1b[H{}\x1b[K\n\x1b[J", lines.join("\x1b[K\n")).as_bytes())
    }

    fn push(&mut self, painted: &str) {
        self.text.extend(std::iter::repeat_n(' ', self.indent));
        self.text.extend([painted, "\n"]);
    }

    #[cfg(test)]
    pub fn text(&self) -> &str {
        &self.text
    }
}
