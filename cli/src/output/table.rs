//! Columns as kubectl prints them: aligned with spaces, so that `awk` can read them.

use console::measure_text_width;

use super::{Tone, escape};

const GUTTER: usize = 3;

#[derive(Clone, PartialEq)]
pub struct Cell {
    tone: Tone,
    escaped: String,
}

impl Cell {
    pub fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        Self { tone, escaped: if text.is_empty() { "-".into() } else { escape(text).into_owned() } }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::new(Tone::Plain, text)
    }
}

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
    widths: Vec<usize>,
    /// The headings are written, or not wanted.
    headed: bool,
}

impl Table {
    pub fn without_headings() -> Self {
        Self { headed: true, ..Self::default() }
    }

    /// Each cell comes with its column's heading. Those of the first row are used.
    pub fn row(&mut self, cells: impl IntoIterator<Item = (&'static str, Cell)>) {
        let (headings, cells): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        if !std::mem::replace(&mut self.headed, true) {
            self.push(headings.into_iter().map(Cell::from).collect());
        }
        self.push(cells);
    }

    /// Keeps the widths, so that later rows line up with those already printed.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    fn push(&mut self, cells: Vec<Cell>) {
        self.widths.resize(self.widths.len().max(cells.len()), 0);
        for (width, cell) in self.widths.iter_mut().zip(&cells) {
            *width = measure_text_width(&cell.escaped).max(*width);
        }
        self.rows.push(cells);
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        self.rows.iter().map(|cells| {
            let (mut line, mut padding) = (String::new(), 0);
            for (cell, width) in cells.iter().zip(&self.widths) {
                line.extend(std::iter::repeat_n(' ', padding));
                line += &cell.tone.paint(&cell.escaped);
                padding = width + GUTTER - measure_text_width(&cell.escaped);
            }
            line
        })
    }
}

impl<Row: IntoIterator<Item = (&'static str, Cell)>> FromIterator<Row> for Table {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        let mut table = Self::default();
        rows.into_iter().for_each(|row| table.row(row));
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_and_a_cell_stays_on_its_line() {
        let rows = [("a", "x\ny"), ("longer", "")].map(|(name, note)| [("NAME", name.into()), ("NOTE", note.into())]);
        let lines: Vec<_> = Table::from_iter(rows).lines().collect();
        assert_eq!(lines, ["NAME     NOTE", r"a        x\ny", "longer   -"]);
    }
}
