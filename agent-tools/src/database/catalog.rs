//! The real names of tables and columns. Only these ever reach the SQL that we write.

/// The most bytes of names in one list of an error message.
const MAX_LIST_BYTES: usize = 4_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Table {
    pub schema: String,
    pub name: String,
    /// Whether a query finds it without its schema.
    pub visible: bool,
    /// False for views whose changed rows the engine cannot count.
    pub writable: bool,
}

pub(super) struct Column {
    pub name: String,
    /// The type's name, in lower case.
    pub declared: String,
    pub readable: bool,
}

impl Table {
    pub fn label(&self) -> String {
        if self.visible {
            self.name.clone()
        } else {
            self.qualified()
        }
    }

    pub fn quoted(&self) -> String {
        format!("{}.{}", quote(&self.schema), quote(&self.name))
    }

    fn qualified(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }
}

pub(super) fn quote(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

pub(super) fn find_table<'a>(tables: &'a [Table], name: &str) -> Option<&'a Table> {
    find(tables, name, Table::label).or_else(|| find(tables, name, Table::qualified))
}

pub(super) fn find_column<'a>(columns: &'a [Column], name: &str) -> Option<&'a Column> {
    find(columns, name, |column| column.name.clone())
}

/// The item of exactly this name, or else the only one that differs from it in case alone.
fn find<'a, T>(items: &'a [T], name: &str, name_of: fn(&T) -> String) -> Option<&'a T> {
    let alike: Vec<_> = items
        .iter()
        .filter(|item| name_of(item).eq_ignore_ascii_case(name))
        .collect();
    match alike[..] {
        [only] => Some(only),
        _ => alike.into_iter().find(|item| name_of(item) == name),
    }
}

pub(super) fn list_tables<'a>(tables: impl IntoIterator<Item = &'a Table>) -> String {
    list(tables.into_iter().map(Table::label))
}

pub(super) fn list_columns(table: &Table, columns: &[Column]) -> String {
    let described = columns.iter().map(|column| match column.declared.as_str() {
        "" => column.name.clone(),
        declared => format!("{} ({declared})", column.name),
    });
    format!("Columns of {}: {}.", table.label(), list(described))
}

fn list(mut names: impl Iterator<Item = String>) -> String {
    let Some(mut text) = names.next() else {
        return "none".to_owned();
    };
    while let Some(name) = names.next() {
        if text.len() + name.len() > MAX_LIST_BYTES {
            return format!("{text} and {} more", names.count() + 1);
        }
        text.push_str(", ");
        text.push_str(&name);
    }
    text
}

/// Whether `name` stands in `text` other than as a part of a longer name.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(in_name) && !text[start + name.len()..].starts_with(in_name)
    })
}
