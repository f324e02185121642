//! Markdown that also reads well in a terminal.

use report::text::width;

/// Each column has a name, and the same measures as the others, each with its figure.
pub fn render(corner: &str, columns: &[(&str, Vec<(&str, String)>)]) -> Vec<String> {
    let measures = columns.iter().take(1).flat_map(|(_, rows)| rows).map(|(measure, _)| *measure);
    let mut cells = vec![Vec::from_iter([corner].into_iter().chain(measures))];
    for (name, rows) in columns {
        cells.push([*name].into_iter().chain(rows.iter().map(|(_, figure)| &**figure)).collect());
    }
    let mut lines = vec!["|".to_owned(); cells[0].len() + 1];
    for mut column in cells {
        let widest = column.iter().map(|cell| width(cell)).max().unwrap_or(0);
        let rule = "-".repeat(widest);
        column.insert(1, &rule);
        for (line, cell) in lines.iter_mut().zip(column) {
            *line += &format!(" {cell:widest$} |");
        }
    }
    lines
}

/// Blocks of lines, with a blank line between those that are not empty.
pub fn paragraphs(blocks: &[Vec<String>]) -> String {
    let blocks = blocks.iter().filter(|block| !block.is_empty());
    blocks.map(|block| block.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}
