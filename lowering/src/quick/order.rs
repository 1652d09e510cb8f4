//! Puts the blocks in reverse post-order, which is the order in which lifetimes are measured.
//!
//! A cold block comes right after the branch that leads to it, so that it keeps its values alive
//! no longer than it must. Its code is laid out at the end all the same. Between two other
//! successors the second comes first, as in Cranelift.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, InstructionData};
use smallvec::SmallVec;

use super::SideExits;

/// Bounds the search through blocks that only jump, which could form a cycle.
const MAX_SKIPPED_BLOCKS: usize = 4;

pub(super) struct Order {
    /// Without the exits. Their handler and what it leads to come last.
    pub blocks: Vec<Block>,
    pub predecessor_counts: SecondaryMap<Block, u32>,
}

enum Step {
    Enter(Block),
    Leave(Block),
}

impl Order {
    pub fn new(function: &Function, exits: &SideExits) -> Order {
        let block_count = function.dfg.num_blocks();
        let mut predecessor_counts = SecondaryMap::with_capacity(block_count);
        let mut is_entered = SecondaryMap::<Block, bool>::with_capacity(block_count);
        let mut blocks = Vec::with_capacity(block_count);

        let entry = function.layout.entry_block();
        let mut steps: Vec<Step> = entry
            .into_iter()
            .chain(exits.handler)
            .map(Step::Enter)
            .collect();
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(block) => blocks.push(block),
                Step::Enter(block) if is_entered[block] => {}
                Step::Enter(block) => {
                    is_entered[block] = true;
                    steps.push(Step::Leave(block));
                    for next in successors(function, block) {
                        predecessor_counts[next] += 1;
                        if exits.numbers[next].is_none() {
                            steps.push(Step::Enter(next));
                        }
                    }
                }
            }
        }
        blocks.reverse();
        Order {
            blocks,
            predecessor_counts,
        }
    }
}

/// In the order in which they are best placed.
fn successors(function: &Function, block: Block) -> SmallVec<[Block; 2]> {
    let dfg = &function.dfg;
    let last = function
        .layout
        .last_inst(block)
        .expect("every block has an end");
    let calls = dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
    let targets = calls
        .iter()
        .map(|call| skip_jumps(function, call.block(&dfg.value_lists)));
    let mut targets: SmallVec<[Block; 2]> = targets.collect();
    if let [first, _] = targets[..]
        && !function.layout.is_cold(first)
    {
        targets.reverse();
    }
    targets
}

/// Where control really goes if it goes to `block`.
pub(super) fn skip_jumps(function: &Function, mut block: Block) -> Block {
    let dfg = &function.dfg;
    for _ in 0..MAX_SKIPPED_BLOCKS {
        let Some(first) = function.layout.first_inst(block) else {
            break;
        };
        let InstructionData::Jump { destination, .. } = dfg.insts[first] else {
            break;
        };
        if dfg.num_block_params(block) > 0 || destination.len(&dfg.value_lists) > 0 {
            break;
        }
        block = destination.block(&dfg.value_lists);
    }
    block
}
