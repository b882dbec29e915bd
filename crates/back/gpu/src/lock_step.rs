//! Finds where one lane's access must follow another's although no barrier says so, and puts a `Sync` there.
//!
//! A forward dataflow analysis tracks the kinds of access since the last synchronisation point. Any two in one space,
//! of which one writes, are taken to conflict, so no address needs to be known. [`converge`](crate::converge) has an
//! example.

use crosswarp_analysis::Cfg;
use crosswarp_ir::{Block, Collective, Function, Kernel, Meeting, Op, Order, SecondaryMap, Space, Type};

/// Which accesses a kernel may be ordering by lock-step alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockStep {
    /// A subgroup is one lane.
    Nothing,
    /// Volatile accesses to shared memory, which is how programs ask for it where the target promises nothing.
    VolatileShared,
    /// Any access to shared memory, and volatile ones to global memory.
    Shared,
    Everything,
}

impl LockStep {
    pub fn of(kernel: &Kernel) -> Self {
        match (kernel.subgroup_size, kernel.promises_lock_step) {
            (1, _) => Self::Nothing,
            (_, false) => Self::VolatileShared,
            // NVIDIA's compilers move plain accesses to global memory freely. AMD's assembly has already been compiled.
            (..=32, true) => Self::Shared,
            (_, true) => Self::Everything,
        }
    }

    /// The block and position of each access that may conflict with an earlier one, in order.
    pub fn hazards(self, function: &Function) -> Vec<(Block, usize)> {
        let cfg = Cfg::new(function);
        let mut at_start = SecondaryMap::<Block, Pending>::new();
        loop {
            let (mut hazards, mut changed) = (Vec::new(), false);
            for &block in cfg.order() {
                let mut pending = at_start[block];
                for (position, op) in function.insts_of(block).map(|inst| inst.op).enumerate() {
                    if matches!(op, Op::Barrier | Op::Collective(Collective::Sync, _)) {
                        pending = 0;
                    }
                    let Some(access) = AccessKind::of(op) else { continue };
                    if AccessKind::all().any(|earlier| pending & earlier.bit() != 0 && self.orders(earlier, access)) {
                        hazards.push((block, position));
                        pending = 0;
                    }
                    pending |= access.bit();
                }
                for &next in cfg.successors(block) {
                    changed |= pending & !at_start[next] != 0;
                    at_start[next] |= pending;
                }
            }
            if !changed {
                return hazards;
            }
        }
    }

    fn orders(self, first: AccessKind, second: AccessKind) -> bool {
        let (conflict, volatile) = (first.writes || second.writes, first.volatile || second.volatile);
        let relied_on = match self {
            Self::Nothing => false,
            Self::VolatileShared => first.shared && volatile,
            Self::Shared => first.shared || volatile,
            Self::Everything => true,
        };
        first.shared == second.shared && conflict && relied_on
    }
}

/// Puts a `Sync` of the whole subgroup between any two accesses that lock-step may be ordering.
/// The function's lanes take every branch together.
pub fn insert_syncs(function: &mut Function, lock_step: LockStep) {
    let everyone = function.constant(Type::I64, u64::MAX);
    for (block, position) in lock_step.hazards(function).into_iter().rev() {
        let span = function.insts[function.blocks[block].insts[position]].span;
        let sync = function.add_inst(Op::Collective(Collective::Sync, Meeting::Members), &[everyone], &[], span);
        function.blocks[block].insts.insert(position, sync);
    }
}

/// The kinds of access since the last synchronisation, as [`AccessKind::bit`]s.
type Pending = u8;

/// A kind of access to memory that other lanes can reach.
#[derive(Clone, Copy)]
struct AccessKind {
    shared: bool,
    writes: bool,
    volatile: bool,
}

impl AccessKind {
    fn of(op: Op) -> Option<Self> {
        let access = op.access().filter(|access| access.space != Space::Private && access.order != Order::Invariant)?;
        let writes = !matches!(op, Op::Load(_));
        Some(Self { shared: access.space == Space::Shared, writes, volatile: access.order == Order::Volatile })
    }

    fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|index| Self { shared: index & 1 != 0, writes: index & 2 != 0, volatile: index & 4 != 0 })
    }

    fn bit(self) -> Pending {
        1 << (u8::from(self.shared) | u8::from(self.writes) << 1 | u8::from(self.volatile) << 2)
    }
}
