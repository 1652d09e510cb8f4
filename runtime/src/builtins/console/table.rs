//! `console.table`: a row for each property of an object, and a column for each property of those.

use super::{Stream, log, text_of, write_message};
use crate::builtins::inspect::{check_length, enumerable_keys, inspect_on_one_line, width};
use crate::function::Args;
use crate::{JsResult, Value, Vm};

/// A heading and the cells under it. Those past the end are empty.
struct Column(Vec<String>);

impl Column {
    fn set(&mut self, row: usize, cell: String) {
        self.0.resize(row + 1, String::new());
        self.0.push(cell);
    }
}

pub(super) fn table(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let Some(data) = args.get(0).as_object() else { return log(vm, args) };
    let mut columns = vec![Column(vec!["(index)".to_owned()])];
    let mut primitives = Column(vec!["Values".to_owned()]);
    let is_filtered = args.get(1).is_object();
    if is_filtered {
        for &name in vm.list_from_array_like(args.get(1))?.iter() {
            columns.push(Column(vec![text_of(vm, name)?]));
        }
    }
    for (row, &key) in enumerable_keys(vm, data)?.iter().enumerate() {
        columns[0].set(row, key.to_string());
        let value = data.get(vm, key)?;
        let Some(record) = value.as_object().filter(|_| !value.is_callable()) else {
            primitives.set(row, inspect_on_one_line(vm, value)?);
            continue;
        };
        for &field in enumerable_keys(vm, record)?.iter() {
            let heading = field.to_string();
            let known = (1..columns.len()).find(|&index| columns[index].0[0] == heading);
            check_length(vm, (row + 1) * columns.len() * size_of::<String>())?;
            let column = match known {
                Some(index) => &mut columns[index],
                None if is_filtered => continue,
                None => columns.push_mut(Column(vec![heading])),
            };
            let value = record.get(vm, field)?;
            column.set(row, inspect_on_one_line(vm, value)?);
        }
    }
    columns.extend((primitives.0.len() > 1).then_some(primitives));
    draw(vm, &columns).and_then(|text| write_message(vm, Stream::Output, text))
}

fn draw(vm: &mut Vm, columns: &[Column]) -> JsResult<String> {
    let widths: Vec<usize> =
        columns.iter().map(|column| column.0.iter().map(|cell| width(cell)).fold(0, usize::max)).collect();
    let rows = columns[0].0.len();
    check_length(vm, (rows + 3) * widths.iter().map(|width| width + 3).sum::<usize>())?;
    let rule = |left: char, middle: &str, right: char| {
        format!("{left}{}{right}", Vec::from_iter(widths.iter().map(|width| "─".repeat(width + 2))).join(middle))
    };
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).map(|(column, wanted)| {
            let cell = column.0.get(row).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(wanted - width(cell)))
        });
        String::from_iter(cells) + "│"
    };
    let mut lines = vec![rule('┌', "┬", '┐'), line(0), rule('├', "┼", '┤')];
    lines.extend((1..rows).map(line).chain([rule('└', "┴", '┘')]));
    Ok(lines.join("\n"))
}
