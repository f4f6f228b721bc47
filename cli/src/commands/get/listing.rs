//! Prints objects or conflicts in the format that `-o` asks for, once or as they change.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use slicefed_crds::view::{Conflict, Item};

use crate::{
    output::{self, Data, List, Page, Table, words},
    views::columns::{Columns, Row},
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Json,
    Yaml,
    Wide,
    Name,
}

impl Format {
    pub fn data(self) -> Option<Data> {
        match self {
            Self::Json => Some(Data::Json),
            Self::Yaml => Some(Data::Yaml),
            Self::Wide | Self::Name => None,
        }
    }
}

pub trait Listed: Serialize + PartialEq {
    /// `kind/name`.
    fn name(&self) -> String;

    /// Unique over all tenants.
    fn key(&self) -> String {
        self.name()
    }

    fn shares_table_with(&self, _other: &Self) -> bool {
        true
    }

    fn row(&self, columns: Columns, now: Timestamp) -> Result<Row>;
}

impl Listed for Item {
    fn name(&self) -> String {
        words::name(&self.id())
    }

    fn key(&self) -> String {
        self.id().argument()
    }

    fn shares_table_with(&self, other: &Self) -> bool {
        self.kind == other.kind
    }

    fn row(&self, columns: Columns, now: Timestamp) -> Result<Row> {
        columns.object(self, now)
    }
}

impl Listed for Conflict {
    fn name(&self) -> String {
        format!("conflict/{}", self.name)
    }

    fn row(&self, columns: Columns, _: Timestamp) -> Result<Row> {
        Ok(columns.conflict(self))
    }
}

pub struct Listing<T> {
    format: Option<Format>,
    columns: Columns,
    headings: bool,
    /// What a watch has printed, and the table that it goes on with.
    seen: BTreeMap<String, T>,
    table: Table,
}

impl<T: Listed> Listing<T> {
    pub fn new(format: Option<Format>, columns: Columns, headings: bool) -> Self {
        Self { format, columns, headings, seen: BTreeMap::new(), table: new_table(headings) }
    }

    /// An entry that was asked for by name is printed as itself, not as a list of one.
    pub fn print(&mut self, entries: &[T], single: bool) -> Result<()> {
        match (self.format.and_then(Format::data), entries) {
            (Some(data), [entry]) if single => return data.print(entry),
            (Some(data), _) => return data.print(&List::of(entries)),
            (None, _) => {}
        }
        let mut page = Page::default();
        for alike in entries.chunk_by(T::shares_table_with) {
            if self.format != Some(Format::Name) {
                page.gap();
            }
            self.table = new_table(self.headings);
            self.lay_out(&mut page, alike.iter())?;
        }
        page.print()
    }

    pub fn print_changes(&mut self, entries: Vec<T>) -> Result<()> {
        let changed: Vec<_> =
            entries.iter().filter(|entry| self.seen.remove(&entry.key()).as_ref() != Some(entry)).collect();
        let gone = std::mem::take(&mut self.seen).into_keys().map(|key| format!("{key} deleted"));
        if let Some(data) = self.format.and_then(Format::data) {
            changed.iter().try_for_each(|entry| data.print_next(entry))?;
            gone.for_each(output::note);
        } else {
            let mut page = Page::default();
            self.lay_out(&mut page, changed.into_iter())?;
            gone.for_each(|line| page.line(line));
            page.print()?;
        }
        self.seen = entries.into_iter().map(|entry| (entry.key(), entry)).collect();
        Ok(())
    }

    fn lay_out<'a>(&mut self, page: &mut Page, entries: impl Iterator<Item = &'a T>) -> Result<()>
    where
        T: 'a,
    {
        let now = Timestamp::now();
        for entry in entries {
            match self.format {
                Some(Format::Name) => page.line(entry.name()),
                _ => self.table.row(entry.row(self.columns, now)?),
            }
        }
        page.table(&self.table);
        self.table.clear();
        Ok(())
    }
}

fn new_table(headings: bool) -> Table {
    if headings { Table::default() } else { Table::without_headings() }
}
