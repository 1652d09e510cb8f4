//! What the JIT has done, from which a [`Report`] is made.
//!
//! The log keeps no function alive, and its own size is capped. What it forgets depends only on
//! what it was told, never on what has been collected, so equal runs give equal reports.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use tiderace_frontend::tree::{FunctionTree, NodeId};
use tiderace_graph::inlining::Decision;
use tiderace_graph::ir::ExitReason;

use super::spot::{HeldSources, Spot};
use super::{Bailout, Compilation, Deoptimization, Report, Site, VERSION};
use crate::Position;

/// Compilations and refusals together.
const MAX_ENTRIES: usize = 20_000;
const MAX_COMPILATIONS_OF_ONE_FUNCTION: usize = 64;
/// The log may take a quarter of the heap limit, within these bounds.
const MIN_BYTES: usize = 4 << 20;
const MAX_BYTES: usize = 256 << 20;

pub(crate) struct Log {
    /// In the order in which they were started.
    compilations: Vec<CompilationRecord>,
    /// One for each place and reason, in the order of their first occurrence.
    deoptimizations: Vec<DeoptimizationRecord>,
    deoptimization_indices: FxHashMap<DeoptimizationKey, usize>,
    bailouts: Vec<BailoutRecord>,
    /// How many compilations have been dropped from the log.
    forgotten: usize,
    sources: HeldSources,
    bytes: usize,
    max_bytes: usize,
}

/// Tells a function from all others without keeping it alive. Its address is not used again while
/// this exists.
type Identity = Weak<FunctionTree>;

#[derive(Clone, Copy)]
pub(crate) struct Occasion {
    pub is_entered_at_loop: bool,
    pub is_at_exit: bool,
}

struct CompilationRecord {
    identity: Identity,
    function: String,
    start: Spot,
    occasion: Occasion,
    /// Each site's own position is blank.
    sites: Vec<(Site, Spot)>,
    bytes: usize,
}

struct DeoptimizationRecord {
    /// They keep the addresses in the key unique.
    _identities: [Identity; 2],
    root: String,
    function: String,
    operation: Spot,
    reason: ExitReason,
    count: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct DeoptimizationKey {
    root: *const FunctionTree,
    function: *const FunctionTree,
    operation: NodeId,
    reason: ExitReason,
}

struct BailoutRecord {
    function: String,
    start: Spot,
    reason: String,
}

impl Log {
    pub fn new(heap_limit: usize) -> Log {
        Log::with_cap((heap_limit / 4).clamp(MIN_BYTES, MAX_BYTES))
    }

    fn with_cap(max_bytes: usize) -> Log {
        Log {
            compilations: Vec::new(),
            deoptimizations: Vec::new(),
            deoptimization_indices: FxHashMap::default(),
            bailouts: Vec::new(),
            forgotten: 0,
            sources: HeldSources::default(),
            bytes: 0,
            max_bytes,
        }
    }

    pub fn add_compilation(
        &mut self,
        function: &Arc<FunctionTree>,
        occasion: Occasion,
        decisions: Vec<Decision>,
    ) {
        self.forget_oldest_of(function);
        let own_bytes = size_of::<CompilationRecord>()
            + size_of::<FunctionTree>()
            + function.display_name.len();
        let bytes = own_bytes
            + decisions
                .iter()
                .map(|decision| decision.bytes() + size_of::<Spot>())
                .sum::<usize>();
        self.make_room(bytes);
        let mut sites = Vec::with_capacity(decisions.len());
        for decision in decisions {
            let spot = self
                .sources
                .operation_of(&decision.function, decision.operation);
            sites.push((Site::without_position(decision), spot));
        }
        self.compilations.push(CompilationRecord {
            identity: Arc::downgrade(function),
            function: function.display_name.clone(),
            start: self.sources.start_of(function),
            occasion,
            sites,
            bytes,
        });
    }

    /// `function` is the one, perhaps inlined into `root`, that has the operation.
    pub fn add_deoptimization(
        &mut self,
        root: &Arc<FunctionTree>,
        function: &Arc<FunctionTree>,
        operation: NodeId,
        reason: ExitReason,
    ) {
        let key = DeoptimizationKey {
            root: Arc::as_ptr(root),
            function: Arc::as_ptr(function),
            operation,
            reason,
        };
        if let Some(&index) = self.deoptimization_indices.get(&key) {
            self.deoptimizations[index].count += 1;
            return;
        }
        self.make_room(
            size_of::<DeoptimizationRecord>()
                + root.display_name.len()
                + function.display_name.len(),
        );
        self.deoptimization_indices
            .insert(key, self.deoptimizations.len());
        self.deoptimizations.push(DeoptimizationRecord {
            _identities: [root, function].map(Arc::downgrade),
            root: root.display_name.clone(),
            function: function.display_name.clone(),
            operation: self.sources.operation_of(function, operation),
            reason,
            count: 1,
        });
    }

    pub fn add_bailout(&mut self, function: &FunctionTree, reason: &str) {
        self.make_room(size_of::<BailoutRecord>() + function.display_name.len() + reason.len());
        self.bailouts.push(BailoutRecord {
            function: function.display_name.clone(),
            start: self.sources.start_of(function),
            reason: reason.to_owned(),
        });
    }

    fn forget_oldest_of(&mut self, function: &Arc<FunctionTree>) {
        let is_same =
            |index: &usize| self.compilations[*index].identity.as_ptr() == Arc::as_ptr(function);
        let mut newest_first = (0..self.compilations.len()).rev().filter(is_same);
        if let Some(oldest) = newest_first.nth(MAX_COMPILATIONS_OF_ONE_FUNCTION - 1) {
            self.bytes -= self.compilations.remove(oldest).bytes;
            self.forgotten += 1;
        }
    }

    /// Starts afresh if the log is full, and counts an entry that is about to be added.
    fn make_room(&mut self, bytes: usize) {
        let has_too_many = self.compilations.len() + self.bailouts.len() >= MAX_ENTRIES;
        if has_too_many || self.bytes + bytes > self.max_bytes {
            let forgotten = self.forgotten + self.compilations.len();
            *self = Log {
                forgotten,
                ..Log::with_cap(self.max_bytes)
            };
        }
        self.bytes += bytes;
    }

    /// Lets go of the source texts that the script has dropped. Call it after a collection.
    pub fn release_dropped_sources(&mut self) {
        let starts = self.compilations.iter().map(|record| &record.start);
        let sites = self
            .compilations
            .iter()
            .flat_map(|record| &record.sites)
            .map(|(_, spot)| spot);
        let operations = self.deoptimizations.iter().map(|record| &record.operation);
        let refused = self.bailouts.iter().map(|record| &record.start);
        self.sources
            .release_dropped(starts.chain(sites).chain(operations).chain(refused));
    }

    pub fn last_compilation(&self) -> Option<Compilation> {
        self.compilations.last().map(CompilationRecord::compilation)
    }

    pub fn report(&self) -> Report {
        let deoptimizations = self.deoptimizations.iter().map(|record| Deoptimization {
            root: record.root.clone(),
            function: record.function.clone(),
            position: record.operation.position(),
            reason: record.reason.name().to_owned(),
            count: record.count,
        });
        let bailouts = self.bailouts.iter().map(|record| Bailout {
            function: record.function.clone(),
            position: record.start.position(),
            reason: record.reason.clone(),
        });
        Report {
            version: VERSION,
            compilations: self
                .compilations
                .iter()
                .map(CompilationRecord::compilation)
                .collect(),
            deoptimizations: deoptimizations.collect(),
            bailouts: bailouts.collect(),
            forgotten: self.forgotten,
        }
    }
}

impl CompilationRecord {
    fn compilation(&self) -> Compilation {
        let sites = self
            .sites
            .iter()
            .map(|(site, spot)| site.clone().at(spot.position(), spot.source()));
        Compilation {
            function: self.function.clone(),
            position: self.start.position(),
            osr: self.occasion.is_entered_at_loop,
            at_exit: self.occasion.is_at_exit,
            sites: sites.collect(),
        }
    }
}

impl Compilation {
    /// For a compilation whose trees are at hand.
    pub(crate) fn new(
        function: &FunctionTree,
        occasion: Occasion,
        decisions: &[Decision],
    ) -> Compilation {
        let site = |decision: &Decision| {
            let position = Position::of_operation(&decision.function, decision.operation);
            let source = crate::Source(decision.function.source.clone());
            Site::without_position(decision.clone()).at(position, Some(source))
        };
        Compilation {
            function: function.display_name.clone(),
            position: Position::of_function(function),
            osr: occasion.is_entered_at_loop,
            at_exit: occasion.is_at_exit,
            sites: decisions.iter().map(site).collect(),
        }
    }
}
