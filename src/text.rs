//! Numbers and tables as people read them.

use comfy_table::{CellAlignment, Table, presets};

/// Five significant digits, in scientific notation where that is shorter to read.
pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        f64::INFINITY => if value > 0.0 { "∞" } else { "−∞" }.to_owned(),
        size @ 1e-3..1e7 => format!("{value:.*}", (4.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.4e}"),
    }
}

pub(crate) fn p_value(value: f64) -> String {
    match value {
        ..1e-16 => "<1e-16".to_owned(),
        ..1e-4 => format!("{value:.1e}"),
        _ => format!("{value:.4}"),
    }
}

/// How a table is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Plain,
    Markdown,
}

impl Style {
    /// A user's text, made to stay text.
    pub(crate) fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            if self == Self::Markdown && "\\`*_[]<>|&~#$!".contains(character) {
                escaped.push('\\');
            }
            escaped.push(if character.is_control() { ' ' } else { character });
        }
        escaped
    }

    /// Names in the first column, and numbers aligned to the right in the others.
    pub(crate) fn table(self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
        let mut table = Table::new();
        table.load_style(if self == Self::Markdown { presets::ASCII_MARKDOWN } else { presets::NOTHING });
        table.set_header(header);
        table.add_rows(
            rows.into_iter().map(|row| row.iter().map(|cell| self.escape(cell)).collect::<Vec<_>>()),
        );
        for (index, column) in table.column_iter_mut().enumerate() {
            if index > 0 {
                column.set_cell_alignment(CellAlignment::Right);
            } else if self == Self::Plain {
                column.set_padding((0, 1));
            }
        }
        table.trim_fmt()
    }
}
