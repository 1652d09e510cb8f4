//! `console.table`: a row for each property of an object, and a column for each property of those.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Charge;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Stream, log, text_of, write_message};
use crate::inspect::{COPIES, check_length, enumerable_keys, inspect_on_one_line, width};

/// A heading and the cells under it. Those past the end are empty.
struct Column {
    cells: Vec<String>,
    charge: Charge,
}

impl Column {
    fn new(vm: &mut Vm, heading: String) -> JsResult<Column> {
        let mut column = Column {
            cells: Vec::new(),
            charge: Charge::default(),
        };
        column.push(vm, 0, heading)?;
        Ok(column)
    }

    fn set(&mut self, vm: &mut Vm, row: usize, cell: String) -> JsResult<()> {
        self.cells.truncate(row + 1);
        self.push(vm, row + 1 - self.cells.len(), cell)
    }

    /// Adds `skipped` empty cells and then `cell`.
    fn push(&mut self, vm: &mut Vm, skipped: usize, cell: String) -> JsResult<()> {
        vm.poll()?;
        self.charge.set(
            vm,
            self.charge.bytes() + (skipped + 1) * size_of::<String>() + cell.capacity(),
        )?;
        self.cells.resize(self.cells.len() + skipped, String::new());
        self.cells.push(cell);
        Ok(())
    }
}

pub(super) fn table(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let Some(data) = args.get(0).as_object() else {
        return log(vm, args);
    };
    let mut columns = vec![Column::new(vm, "(index)".to_owned())?];
    let mut primitives = Column::new(vm, "Values".to_owned())?;
    let is_filtered = args.get(1).is_object();
    if is_filtered {
        for &name in vm.list_from_array_like(args.get(1))?.iter() {
            let heading = text_of(vm, name)?;
            columns.push(Column::new(vm, heading)?);
        }
    }
    for (row, &key) in enumerable_keys(vm, data)?.iter().enumerate() {
        columns[0].set(vm, row, key.to_string())?;
        let value = data.get(vm, key)?;
        let Some(record) = value.as_object().filter(|_| !value.is_callable()) else {
            let cell = inspect_on_one_line(vm, value)?;
            primitives.set(vm, row, cell)?;
            continue;
        };
        for &field in enumerable_keys(vm, record)?.iter() {
            let heading = field.to_string();
            let known = (1..columns.len()).find(|&index| columns[index].cells[0] == heading);
            vm.poll()?;
            let column = match known {
                Some(index) => &mut columns[index],
                None if is_filtered => continue,
                None => columns.push_mut(Column::new(vm, heading)?),
            };
            let value = record.get(vm, field)?;
            let cell = inspect_on_one_line(vm, value)?;
            column.set(vm, row, cell)?;
        }
    }
    columns.extend((primitives.cells.len() > 1).then_some(primitives));
    draw(vm, &columns).and_then(|text| write_message(vm, Stream::Output, text))
}

fn draw(vm: &mut Vm, columns: &[Column]) -> JsResult<String> {
    let widths: Vec<usize> = columns
        .iter()
        .map(|column| {
            column
                .cells
                .iter()
                .map(|cell| width(cell))
                .fold(0, usize::max)
        })
        .collect();
    let rows = columns[0].cells.len();
    let characters = (rows + 3) * widths.iter().map(|width| width + 3).sum::<usize>();
    check_length(vm, characters)?;
    vm.check_allocation(COPIES * characters)?;
    let rule = |left: char, middle: &str, right: char| {
        format!(
            "{left}{}{right}",
            Vec::from_iter(widths.iter().map(|width| "─".repeat(width + 2))).join(middle)
        )
    };
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).map(|(column, wanted)| {
            let cell = column.cells.get(row).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(wanted - width(cell)))
        });
        String::from_iter(cells) + "│"
    };
    let mut lines = vec![rule('┌', "┬", '┐'), line(0), rule('├', "┼", '┤')];
    lines.extend((1..rows).map(line).chain([rule('└', "┴", '┘')]));
    Ok(lines.join("\n"))
}
