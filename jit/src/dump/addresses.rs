//! Code holds absolute addresses and the ids of shapes, which differ from run to run. A dump has
//! numbers of the same width in their place.

use cranelift_codegen::ir::{Function, InstructionData};
use rustc_hash::FxHashMap;
use tiderace_graph::ir::{Graph, Op};
use tiderace_graph::print::Printer;
use tiderace_lowering::Addresses;
use tiderace_runtime::object::ShapeId;
use tiderace_runtime::value::{DOUBLE_OFFSET, INT32_TAG, NOT_CELL_MASK};
use tiderace_runtime::{Interrupt, Vm};

use super::one_line;

const FIRST: u64 = 0x7a7a_0001_0000;
/// Leaves room for an offset into the engine.
const STEP: u64 = 0x1_0000;
/// The runtime's functions are all within this distance of one of them.
const PROGRAM_SIZE: usize = 1 << 28;

const _: () = assert!(size_of::<Vm>() as u64 <= STEP);

#[derive(Clone)]
pub(super) struct StandIns {
    pub real: Addresses,
    meanings: FxHashMap<usize, String>,
}

impl StandIns {
    pub fn new(printer: &Printer<'_>, real: Addresses) -> StandIns {
        let Addresses {
            vm,
            interrupt,
            code,
            validity,
            countdown,
            counters,
            slow_path,
            deoptimize,
            stress_countdown,
            tallies: _,
        } = real;
        let fixed = [
            (vm, "the engine"),
            (interrupt, "the stack's limit"),
            (interrupt + Interrupt::REQUEST_OFFSET, "the interrupt flag"),
            (code, "this code's description"),
            (validity, "this code's validity flag"),
            (countdown, "the function's countdown"),
            (counters, "this code's counters"),
            (slow_path, "the way to the slow paths"),
            (deoptimize, "the deoptimizer"),
        ];
        let fixed = fixed
            .into_iter()
            .chain(stress_countdown.map(|address| (address, "the guards' countdown")));
        let named = printer
            .graph
            .live_nodes()
            .filter_map(|node| match printer.graph[node].op {
                Op::Constant(value, _) => {
                    Some((value.as_cell()?.address(), one_line(&printer.operand(node))))
                }
                Op::Address(address) => Some((address, format!("the address n{}", node.index()))),
                _ => None,
            });
        let callees = printer.graph.direct_callees.values();
        let entries =
            callees.map(|callee| (callee.entry_address, "a function's direct entry".to_owned()));
        StandIns {
            real,
            meanings: fixed
                .map(|(address, meaning)| (address, meaning.to_owned()))
                .chain(named)
                .chain(entries)
                .collect(),
        }
    }

    /// Gives the stand-ins, which are numbered in the order in which the code has them.
    pub fn substitute(&self, function: &mut Function) -> Vec<(u64, String)> {
        let (mut legend, mut chosen) = (Vec::new(), FxHashMap::default());
        let Function { stencil, .. } = function;
        for instruction in stencil
            .layout
            .blocks()
            .flat_map(|block| stencil.layout.block_insts(block))
        {
            if let InstructionData::UnaryImm { imm, .. } = &mut stencil.dfg.insts[instruction]
                && let address = imm.bits() as usize
                && let Some((base, meaning)) = self.identify(address)
            {
                let stand_in = *chosen.entry(base).or_insert_with(|| {
                    let stand_in = FIRST + STEP * legend.len() as u64;
                    legend.push((stand_in, meaning.to_owned()));
                    stand_in
                });
                *imm = (stand_in as i64 + (address - base) as i64).into();
            }
        }
        legend
    }

    /// The start of what an address points into, and what that is. A number under 2^32 is taken for
    /// a number.
    fn identify(&self, address: usize) -> Option<(usize, &str)> {
        let base = if address.wrapping_sub(self.real.vm) < size_of::<Vm>() {
            self.real.vm
        } else {
            address
        };
        let function = (address.abs_diff(self.real.deoptimize) < PROGRAM_SIZE)
            .then_some("a function of the runtime");
        let meaning = self.meanings.get(&base).map(String::as_str).or(function)?;
        u32::try_from(address).is_err().then_some((base, meaning))
    }
}

/// What the wide constant in a line of assembly is: an address of `legend`, or a boxed value.
pub(super) fn name_constant(line: &str, legend: &[(u64, String)]) -> Option<String> {
    let (_, digits) = line.rsplit_once("0x")?;
    let digits = digits.split(|it: char| !it.is_ascii_hexdigit()).next()?;
    let mut bits = u64::from_str_radix(digits, 16).ok()?;
    if line.contains("-0x") {
        bits = bits.wrapping_neg();
    }
    if let Some(distance) = bits.checked_sub(FIRST)
        && let Some((_, meaning)) = legend.get((distance / STEP) as usize)
    {
        return Some(match distance % STEP {
            0 => meaning.clone(),
            offset => format!("{meaning} + {offset:#x}"),
        });
    }
    match bits {
        INT32_TAG => Some("the tag of an int32".to_owned()),
        NOT_CELL_MASK => Some("the bits that no cell has, or the int32 2".to_owned()),
        DOUBLE_OFFSET => Some("the offset of a boxed double".to_owned()),
        _ if bits >> 32 == INT32_TAG >> 32 => Some(format!("the int32 {}", bits as i32)),
        _ => None,
    }
}

/// Numbers the shapes in the order in which the graph has them. It can then be lowered, but no
/// longer printed.
pub(super) fn renumber_shapes(graph: &mut Graph) {
    let mut numbers = FxHashMap::default();
    let mut replace = |id: &mut ShapeId| {
        if id.0 >= ShapeId::FIRST_OBJECT.0 {
            let next = ShapeId(ShapeId::FIRST_OBJECT.0 + numbers.len() as u32);
            *id = *numbers.entry(*id).or_insert(next);
        }
    };
    for node in Vec::from_iter(graph.live_nodes()) {
        if let Op::ShapeConstant(id) = &mut graph[node].op {
            replace(id);
        }
    }
    for set in &mut graph.tables.shape_sets {
        for id in &mut set.ids {
            replace(id);
        }
    }
}
