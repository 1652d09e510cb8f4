//! Every number that trades compile time, memory or accuracy against speed, with its reason.
//!
//! None of them changes what a program computes. They stand in the runtime because the feedback,
//! the graph, the lowering and the tiering all see this crate.

/// What the interpreter records.
pub mod feedback {
    /// A call site counts so many targets one by one. With more, it is megamorphic.
    pub const MAX_CALL_TARGETS: usize = 4;
    /// A megamorphic site gives a tally to a new target only after more calls than this that no
    /// tally has counted, so that a tally has the time to grow.
    pub const MIN_MISSES_TO_REPLACE: u32 = 16;
    /// A property site caches so many shapes. With more, it uses the shared cache.
    pub const MAX_SHAPES: usize = 4;
    /// A property becomes a double field after so many stores of doubles. Fewer may be mere data,
    /// such as the literals that a parser meets.
    pub const DOUBLES_TO_MAKE_DOUBLE_FIELD: u8 = 8;
    /// The first size of the cache that all megamorphic property sites share. Every engine pays for
    /// it at its start.
    pub const MIN_SHARED_CACHE_ENTRIES: usize = 128;
    /// The size to which it may grow. Each young collection looks at all its entries.
    pub const MAX_SHARED_CACHE_ENTRIES: usize = 8192;
}

/// When a call site gives its callee a private feedback vector.
pub mod profiles {
    /// A site considers giving its callee a private vector once in so many calls.
    pub const CALLS_BETWEEN_LOOKS: u32 = 256;
    /// An engine that has made so many private vectors is running a large program, most of whose
    /// callers are never optimized. It has to earn each further one.
    pub const FREE_PRIVATE_VECTORS: u32 = 32;
    /// It earns one with so many looks. The vector's detours are then a hundredth of the calls.
    pub const LOOKS_PER_PRIVATE_VECTOR: u64 = 512;
    /// And the site that gets it must have made so many calls.
    pub const CALLS_AMONG_MANY: u32 = 4096;
    /// A site inside a private vector considers it sooner, so that its callee has shown what it
    /// does by the end of the trial.
    pub const CALLS_TO_FIRST_NESTED_LOOK: u32 = 16;
    /// The size of all the private vectors that an engine ever makes. Nothing is given back, so
    /// that no decision depends on a collection.
    pub const MAX_PRIVATE_BYTES: usize = 16 << 20;
    /// How deep private vectors nest. Each level multiplies their number.
    pub const MAX_PRIVATE_DEPTH: u8 = 4;
    /// A private vector with fewer invocations is not used: too much of its function has never run.
    pub const MIN_INVOCATIONS: u32 = 32;
    /// After so many calls, a private vector must have seen less than the shared one, or it keeps
    /// only its counts.
    pub const CALLS_ON_TRIAL: u32 = 64;
    /// A vector that passed its trial is filled for so many more calls. Filling it means
    /// interpreting a callee that may have compiled code.
    pub const CALLS_TO_FILL: u32 = 192;
    /// Quick code then counts into the vector for so many calls. Each takes a detour, and runs
    /// quick code even if the callee has optimized code.
    pub const CALLS_TO_COUNT: u32 = 1024;
    /// A function this small gets a private vector even if all its callers look alike, since its
    /// callee may tell them apart.
    pub const MAX_WRAPPER_SIZE: u32 = 16;
    /// A site that calls in fewer than one of so many invocations has shown too little to count as
    /// narrower than the shared one.
    pub const RAREST_BUSY_SITE: u32 = 4;
}

/// When to compile. A tick is a call or a loop turn, in the interpreter or in quick code.
pub mod tiering {
    /// A function gets quick code after so many ticks. By then the interpreter has spent about as
    /// long on it as compiling takes the engine's thread.
    pub const QUICK_THRESHOLD: u32 = 200;
    /// Optimizing an operation pays if it will run so often again.
    pub const RUNS_TO_PAY: u64 = 10_000;
    /// A callee that is not small is inlined only once it has been called so often for each unit of
    /// its size.
    pub const CALLS_PER_INLINED_SIZE: u32 = 100;
    /// What a compilation costs whatever its size, in operations.
    pub const OPERATIONS_PER_COMPILATION: u64 = 30;
    /// What a call or a loop turn costs in quick code beside its operations, in operations.
    pub const OPERATIONS_PER_COUNTED_TICK: u64 = 10;
    /// A function that cannot have quick code is optimized after so many ticks, and no other
    /// before.
    pub const THRESHOLD_WITHOUT_QUICK_CODE: u32 = 1000;
    /// A function with so many ticks gets its decisions when the program ends. Stored expectations
    /// rely on this number.
    pub const TICKS_TO_DECIDE: u32 = 1000;
    /// An engine keeps at most so many functions for that.
    pub const MAX_UNDECIDED: usize = 20_000;
    /// So many ticks of quick code take as long as one of the interpreter.
    pub const QUICK_SPEED: u32 = 3;
    /// About as long as a compile thread takes for a node of quick code.
    pub const QUICK_TICKS_PER_NODE: u64 = 10;
    /// A site that was too cold must have become so many times as frequent as the least that is
    /// inlined. Otherwise one near that limit would cost a compilation for little.
    pub const MARGIN_TO_REVISE: f32 = 2.0;
    /// A function is optimized again for that at most so often.
    pub const MAX_REVISIONS: u32 = 8;
    /// A function reports its ticks at least this often. This is the grain of the clock.
    pub const MAX_COUNTDOWN: u32 = 99;
    /// A call of a long function takes longer, so it moves the clock by one more tick for each so
    /// many operations.
    pub const OPERATIONS_PER_TICK: u32 = 48;
    /// The most ticks that one call counts for. A very long function seldom runs all of itself.
    pub const MAX_TICK_WEIGHT: u32 = 8;
    /// Optimized code asks for a look at its cold sites when one of them has made so many calls.
    pub const CALLS_TO_REVISE: u32 = 4096;
    /// About as long as an exit and the rest of its call take.
    pub const TICKS_PER_EXIT: u32 = 16;
    /// About as long as the compile thread takes for a node.
    pub const TICKS_PER_NODE: u64 = 90;
    /// A user who sets the threshold expects code soon after it, even if the engine has to wait.
    pub const TICKS_PER_NODE_AT_THRESHOLD: u64 = 30;
    /// While the compile thread has more ticks of work than this, functions wait. Each asks again
    /// at its next report, so the hottest gets the next turn, with fresh feedback.
    pub const MAX_BACKLOG: u64 = 20_000;
    /// A function that has lost its code first waits for this fraction of the threshold, since most
    /// of its feedback is still good.
    pub const WAIT_DIVISOR_AFTER_LOSS: u32 = 4;
    /// That wait doubles with every second loss, at most this often.
    pub const MAX_WAIT_DOUBLINGS: u32 = 8;
    /// The engine's own thread cannot be interrupted while it compiles, so it takes only what is
    /// done in milliseconds.
    pub const MAX_COST_ON_ENGINE_THREAD: usize = 10_000;
}
/// How a saved profile changes when to compile.
pub mod warm_start {
    /// Quick code pays for a function that will have so many ticks.
    pub const TICKS_FOR_QUICK_CODE: u32 = 800;
    /// A function waits for the paths that it is known to take for at most this part of its ticks.
    pub const PATIENCE_DIVISOR: u32 = 16;
    /// And at most for so many ticks in the interpreter.
    pub const MAX_PATIENCE: u32 = 2000;
    /// Before so many ticks, a function has seen too few types for its code to last.
    pub const TICKS_TO_KNOW_TYPES: u32 = 100;
    /// A function that will have so many times the ticks that repay optimizing is optimized early.
    pub const EARLY_MARGIN: u32 = 4;
    /// It then waits for this part of the usual ticks.
    pub const EARLY_DIVISOR: u32 = 3;
    /// An engine records the counts of at most so many functions.
    pub const MAX_RECORDED_FUNCTIONS: usize = 200_000;
}

/// When to stop speculating. Each limit allows the failures that honest feedback causes as it
/// widens.
pub mod speculation {
    /// Arithmetic is generic after so many failed guards. Three steps lead from int32 to any value.
    pub const MAX_ARITHMETIC_FAILURES: u32 = 4;
    /// An element access fails once for each kind of access that it comes to see.
    pub const MAX_ELEMENT_FAILURES: u32 = 5;
    /// A property access fails once for each shape that it comes to see.
    pub const MAX_PROPERTY_FAILURES: u32 = 6;
    /// An access that has given up on shapes may fail twice more before it is a generic call. Its
    /// feedback usually says so after the first.
    pub const MAX_LOOKUP_FAILURES: u32 = MAX_PROPERTY_FAILURES + 2;
    /// After so many failures, a property access prefers its feedback to the shape that the graph
    /// suggests. The interpreter does not widen that guess, so another try would fail again.
    pub const MAX_SHAPE_HINT_FAILURES: u32 = 2;
    /// After so many failures, the code stops expecting one particular object: the constructor of
    /// an `instanceof`, or the accessor of a constant.
    pub const MAX_IDENTITY_FAILURES: u32 = 2;
    /// After so many failures, an array literal gets generic elements. There are three kinds.
    pub const MAX_ARRAY_LITERAL_FAILURES: u32 = 3;
    /// A call fails once for each target that it comes to see.
    pub const MAX_TARGET_FAILURES: u32 = 5;
    /// After so many failed guards at a site, its built-ins stay calls. No feedback describes a
    /// built-in's arguments, so another try would fail again.
    pub const MAX_BUILTIN_FAILURES: u32 = 3;
    /// After so many failures of guards that were moved in front of a loop, they stay inside it.
    pub const MAX_LOOP_ENTRY_FAILURES: u32 = 2;
    /// After so many of its compilations have been thrown away, a function is compiled with generic
    /// operations only.
    pub const MAX_LOSSES: u32 = 30;
    /// Code may leave for a path that had never run this often before it is compiled again. The
    /// limit doubles each time.
    pub const FIRST_COLD_EXIT_LIMIT: u32 = 16;
    /// Larger code costs more to compile again, so it may leave once more for each so many
    /// operations. Machine code is no measure: its length varies with the addresses in it.
    pub const OPERATIONS_PER_COLD_EXIT: usize = 6;
    /// Optimized code gives way to quick code after so many exits to paths that had never run. The
    /// quick code then sees those paths often enough to count them.
    pub const COLD_EXITS_TO_FALL_BACK: u32 = 8;
    /// After so many such compilations, paths that have never run are compiled generically.
    pub const MAX_COLD_LOSSES: u32 = 8;
}

/// How much the graph builder and the inliner do in line. The options of the inliner, which users
/// can set, are in `InlineOptions`.
pub mod building {
    /// A function with more operations in its tree is not compiled.
    pub const MAX_OPERATIONS: usize = 60_000;
    /// Larger storage is made by a helper, since each value in line is a store.
    pub const MAX_INLINE_VALUES: usize = 32;
    /// An empty array is usually about to be filled, and its first growth would be a slow path.
    pub const EMPTY_ARRAY_CAPACITY: usize = 4;
    /// `new Array(n)` with a larger constant is left to the constructor.
    pub const MAX_NEW_ARRAY_LENGTH: usize = 16;
    /// `apply` and bound functions stay calls if they would pass more arguments, each of which is
    /// an input.
    pub const MAX_FORWARDED_ARGUMENTS: usize = 64;
    /// A callee that is a choice among more known functions is not tested for each.
    pub const MAX_KNOWN_TARGETS: usize = 4;
    /// If an inlined target is called so many times as often as the rest of its site's targets
    /// together, the code for those is laid out as cold.
    pub const COLD_TARGETS_RATIO: u32 = 32;
    /// The quick tier inlines a function up to this size if it makes no call, since the call would
    /// take longer than its body.
    pub const MAX_QUICK_INLINE_SIZE: u32 = 10;
    /// A branch that has run less often says nothing about its arms.
    pub const MIN_BRANCH_RUNS: u64 = 256;
    /// An arm that is taken in fewer than one of so many runs is laid out as cold.
    pub const COLD_ARM_RATIO: u64 = 256;
    /// How far back on the effect chain an object's shape is looked for, so that a lookup takes
    /// constant time.
    pub const MAX_HINT_DISTANCE: usize = 100;
}

/// Bounds that keep the time of the passes linear.
pub mod passes {
    /// How many levels of float arithmetic are searched for the integers that it starts from.
    pub const MAX_WRAPPED_DEPTH: u32 = 8;
    /// BigInt arithmetic is narrowed to 64 bits only through so many levels of operators, since the
    /// deoptimizer may have to do them all in full.
    pub const MAX_NARROWED_DEPTH: u32 = 24;
    /// Its operands are checked to have at most so many digits, so that no result can be too large.
    pub const MAX_NARROWED_DIGITS: u32 = 64;
    /// Each round of escape analysis removes one level of cells that are held by other cells.
    pub const MAX_ESCAPE_ROUNDS: usize = 5;
    /// Each round of sinking moves one level of cells that are held by other cells.
    pub const MAX_SINKING_ROUNDS: usize = 2;
    /// At most so many allocations move the cursor together. They cannot use a shorter free run.
    pub const MAX_FOLDED_ALLOCATIONS: usize = 4;
    /// A block with more pinned nodes is not copied to save a branch.
    pub const MAX_COPIED_NODES: usize = 8;
    /// Each round of jump threading goes through one test. A call tests for up to four targets.
    pub const MAX_THREADING_ROUNDS: usize = 3;
    /// How many levels of pure nodes may lie between a phi and the branch that is threaded.
    pub const MAX_THREADED_DEPTH: u32 = 3;
    /// A loop with more pinned nodes is not peeled.
    pub const MAX_PEELED_NODES: usize = 40;
    /// A loop is doubled for as long as it then has no more pinned nodes than this.
    pub const MAX_UNROLLED_NODES: usize = 32;
    /// And at most so often.
    pub const MAX_UNROLLINGS: usize = 2;
    /// How many sums may lie between a loop's phi and an index.
    pub const MAX_COUNTER_DEPTH: u32 = 4;
    /// A loop without calls that is known to end within so many turns does not poll.
    pub const MAX_TURNS_WITHOUT_POLL: i32 = 1024;
    /// Only so many of the latest facts about one value are searched.
    pub const MAX_FACTS_SEARCHED: usize = 16;
    /// Load elimination remembers so many fields at one place, and drops the oldest.
    pub const MAX_MEMORY_FACTS: usize = 96;
    /// Cranelift's own optimizer runs on functions up to this size. It takes a fifth of the compile
    /// time, and after the graph's passes it pays only in a tight loop.
    pub const MAX_OPTIMIZED_INSTRUCTIONS: usize = 1000;
}

/// What a compilation costs, in units of one plain node or input, and how much it may.
pub mod cost {
    /// About what a unit takes at the peak of a compilation, which is in Cranelift.
    pub const BYTES_PER_UNIT: usize = 500;
    /// Small engines may still compile ordinary functions.
    pub const MIN_COST_LIMIT: usize = 100_000;
    /// Two or three seconds of compiling.
    pub const MAX_COST_LIMIT: usize = 600_000;
    /// Around a call every register is dead, and the allocator keeps a record of that for each.
    pub const UNITS_PER_CALL: usize = 40;
    /// How many copies of a register, in the builder's paths and in liveness sets, make a unit.
    pub const REGISTERS_PER_UNIT: usize = 256;
    /// What an operation of the tree takes even if it never becomes a node, counted in registers.
    pub const REGISTERS_PER_OPERATION: usize = 32;
    /// Analyses go over a tree again for each level of loops. So many levels cost as much as the
    /// first time.
    pub const LOOP_LEVELS_PER_WALK: usize = 8;
    /// A value that is live across so many nodes costs a unit.
    pub const LIVE_NODES_PER_UNIT: usize = 128;
}

/// When a regular expression gets machine code. Work is counted in the matcher's steps.
pub mod regexp {
    /// The matcher takes about as long for this as installing any code does.
    pub const WORK_TO_COMPILE: usize = 4000;
    /// About as long as compiling one instruction takes.
    pub const WORK_PER_INSTRUCTION: usize = 60;
    /// What the matcher spends on a search beside the steps that it counts.
    pub const WORK_PER_SEARCH: usize = 8;
    /// A pattern with more instructions and registers stays with the matcher. The engine's own
    /// thread compiles it, and cannot be interrupted meanwhile.
    pub const MAX_COMPILED_SIZE: usize = 30_000;
}
