//! Assembly text for dumps, with the node that each line came from.
//!
//! Cranelift's text does not show source locations, but it shows debug tags. So each instruction is
//! tagged with its location, and the tags are read back from the text.
//!
//! A branch loses its tag on the way. A marker instruction in front of the branch keeps one, but
//! may change the code. So the function is compiled a second time with such markers, and that text
//! gives only the location of each block's branch.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{Context, ir};

use crate::quick::Listing;
use crate::target::describe;
use crate::{Lowered, Target};

/// A line of assembly, and its source location if it has one.
pub(crate) type Line = (String, Option<u32>);

impl Target {
    /// The code that `compile` gives, as lines of assembly.
    pub fn listing(&self, lowered: Lowered) -> Result<Vec<Line>, String> {
        let Some(side_exits) = &lowered.side_exits else {
            return self.cranelift_listing(lowered.function);
        };
        let code = self.assemble_quickly(&lowered.function, side_exits, Listing::new(true))?;
        Ok(code.listing)
    }

    fn cranelift_listing(&self, function: ir::Function) -> Result<Vec<Line>, String> {
        let isa = self.isa_for(&function);
        let original = function.clone();
        let mut context = Context::for_function(function);
        // This runs Cranelift's verifier, which allows few tags. So the tags come after it.
        context
            .optimize(isa, &mut ControlPlane::default())
            .map_err(describe)?;

        locate_rewritten(&mut context.func, &original);
        tag_instructions(&mut context.func);
        let mut lines = tagged_lines(isa, &context)?;

        context.func.debug_tags.clear();
        mark_branches(&mut context.func);
        let marked = tagged_lines(isa, &context)?;

        // A label begins a block, and the lines below it are indented.
        let is_one_block = |_: &Line, (next, _): &Line| next.starts_with(' ');
        let blocks = lines.chunk_by_mut(is_one_block);
        for (block, marked_block) in blocks.zip(marked.chunk_by(is_one_block)) {
            let branch_location = marked_block.iter().find_map(|&(_, location)| location);
            locate_branch(block, branch_location);
        }
        Ok(lines)
    }
}

/// An instruction that Cranelift's optimizer makes has no location. It gets that of one with the
/// same opcode, which the optimizer has taken out of the same block.
fn locate_rewritten(function: &mut ir::Function, original: &ir::Function) {
    for block in original.layout.blocks() {
        if !function.layout.is_block_inserted(block) {
            continue;
        }
        let mut removed: Vec<_> = original.layout.block_insts(block).collect();
        removed.retain(|&instruction| function.layout.inst_block(instruction).is_none());
        let mut unlocated: Vec<_> = function.layout.block_insts(block).collect();
        unlocated.retain(|&instruction| function.srcloc(instruction).is_default());

        for instruction in unlocated {
            let opcode = function.dfg.insts[instruction].opcode();
            let is_alike = |&old: &ir::Inst| original.dfg.insts[old].opcode() == opcode;
            if let Some(position) = removed.iter().position(is_alike) {
                function.set_srcloc(instruction, original.srcloc(removed.remove(position)));
            }
        }
    }
}

fn tag_instructions(function: &mut ir::Function) {
    let layout = &function.layout;
    let instructions: Vec<_> = layout
        .blocks()
        .flat_map(|block| layout.block_insts(block))
        .collect();
    for instruction in instructions {
        tag(function, instruction, function.srcloc(instruction));
    }
}

fn mark_branches(function: &mut ir::Function) {
    let layout = &function.layout;
    let branches: Vec<_> = layout
        .blocks()
        .filter_map(|block| layout.last_inst(block))
        .collect();
    for branch in branches {
        let mut cursor = FuncCursor::new(function).at_inst(branch);
        let marker = cursor.ins().sequence_point();
        tag(function, marker, function.srcloc(branch));
    }
}

fn tag(function: &mut ir::Function, instruction: ir::Inst, location: ir::SourceLoc) {
    let tag = (!location.is_default()).then(|| ir::DebugTag::User(location.bits()));
    function.debug_tags.set(instruction, tag);
}

/// Compiles to text. There a tag has a line of its own, below the instruction that it belongs to.
fn tagged_lines(isa: &dyn TargetIsa, context: &Context) -> Result<Vec<Line>, String> {
    let wants_text = true;
    let code = isa.compile_function(
        &context.func,
        &context.domtree,
        &mut Default::default(),
        wants_text,
        &mut Default::default(),
    );
    let text = code.map_err(describe)?.vcode.unwrap_or_default();

    let mut lines: Vec<Line> = Vec::new();
    for line in text.lines() {
        if let Some((_, tag)) = line.split_once("[User(")
            && let Some((_, location)) = lines.last_mut()
        {
            *location = tag.trim_end_matches(")]").parse().ok();
        } else {
            lines.push((line.to_owned(), None));
        }
    }
    Ok(lines)
}

/// Gives `branch_location` to the lines at the end of a block that have no location.
fn locate_branch(block: &mut [Line], branch_location: Option<u32>) {
    let below_label = block.iter_mut().skip(1);
    for (_, location) in below_label.rev() {
        if location.is_some() {
            break;
        }
        *location = branch_location;
    }
}
