//! One core's share of a launch.

use std::cell::Cell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crosswarp_ir::Trap;
use crosswarp_runtime::{Context, FaultKind, Groups, Site, Stopped};

use super::barriers::{Barriers, Status};
use super::block::Block;
use super::host::{self, Host};
use super::order::Order;
use crate::abi::{Entry, Header, Interface, Turn, Turns};

/// The rounds that a group which may be waiting gets at a time.
const ROUNDS: u32 = 8;
/// If no group has ended for this long, they may be waiting for one that has not started.
const STALL: Duration = Duration::from_micros(500);
/// Bounds the groups that a worker holds at once.
const RESIDENT_BYTES: usize = 1 << 30;

/// What a worker keeps from one launch to the next.
pub struct Workspace {
    block: Block,
    shadow: Block,
    /// The memory epoch in which the bounds in `block` were found.
    epoch: u64,
    /// Those of the last launch.
    args: Vec<u64>,
    origins: Vec<Cell<Option<usize>>>,
    spare_group: Option<Block>,
}

impl Workspace {
    pub fn new(interface: &Interface) -> Self {
        let (block, shadow) = (Block::new(Header::bounds(interface.sites.len())), Block::new(interface.shadow_bytes));
        Self {
            block,
            shadow,
            epoch: 0,
            args: Vec::new(),
            origins: vec![Cell::new(None); interface.sites.len()],
            spare_group: None,
        }
    }
}

pub struct Worker<'a> {
    pub context: &'a Context<'a>,
    pub interface: &'a Interface,
    pub entry: Entry,
    pub inputs: &'a [u64],
    pub workspace: &'a mut Workspace,
}

struct Resident {
    number: u64,
    block: Block,
    barriers: Barriers,
}

impl Worker<'_> {
    pub fn run(mut self, groups: &mut Groups<'_>) -> Result<(), Stopped> {
        let epoch = self.context.memory().epoch();
        let is_new_epoch = std::mem::replace(&mut self.workspace.epoch, epoch) != epoch;
        if is_new_epoch {
            self.workspace.block.clear(Header::bounds(0)..Header::bounds(self.interface.sites.len()));
        }
        let (origins, args) = (std::mem::take(&mut self.workspace.origins), &self.context.launch().args);
        let mut host = Host::new(self.context, self.interface, &origins, self.workspace.block.start());
        if is_new_epoch || self.workspace.args != *args {
            host.follow_arguments(|index| is_new_epoch || self.workspace.args.get(index) != args.get(index));
            self.workspace.args.clone_from(args);
        }
        let outcome = match self.interface.turns {
            Turns::Once | Turns::Rounds => self.run_in_order(groups, &mut host),
            Turns::Host => self.run_interleaved(&mut groups.flatten(), &mut host),
        };
        self.workspace.origins = origins;
        outcome
    }

    fn run_in_order(&mut self, groups: &mut Groups<'_>, host: &mut Host<'_>) -> Result<(), Stopped> {
        let launch = self.context.launch();
        let [grid, block] = [launch.grid, launch.block].map(|size| self.interface.oriented(size));
        let order = if self.interface.any_order { Order::for_the_cache(grid, block) } else { Order::ascending(grid) };
        let mut block = self.new_group();
        groups
            .flat_map(|run| order.stretches(run))
            .try_for_each(|(first, count)| self.call(host, first, count, &mut block))?;
        self.workspace.spare_group = Some(block);
        Ok(())
    }

    /// Takes turns between groups that may be waiting for each other.
    fn run_interleaved(&mut self, groups: &mut impl Iterator<Item = u64>, host: &mut Host<'_>) -> Result<(), Stopped> {
        let most = RESIDENT_BYTES / self.interface.group.bytes(self.context.shared_bytes());
        let mut residents = VecDeque::new();
        let mut last_change = Instant::now();
        loop {
            if residents.is_empty() || last_change.elapsed() > STALL {
                match (residents.len() <= most).then(|| groups.next()).flatten() {
                    Some(number) => residents.push_front(Resident {
                        number,
                        block: self.new_group(),
                        barriers: Barriers::default(),
                    }),
                    None => std::thread::yield_now(),
                }
                last_change = Instant::now();
            }
            let Some(mut resident) = residents.pop_front() else { return Ok(()) };
            if self.advance(host, &mut resident)? {
                self.workspace.spare_group = Some(resident.block);
                last_change = Instant::now();
            } else {
                residents.push_back(resident);
            }
        }
    }

    /// Runs a few rounds, and gives whether the group has ended.
    fn advance(&mut self, host: &mut Host<'_>, resident: &mut Resident) -> Result<bool, Stopped> {
        let (geometry, id) = (self.interface.geometry, self.context.launch().group_id(resident.number));
        for _ in 0..ROUNDS {
            self.call(host, id, 1, &mut resident.block)?;
            // SAFETY: the block starts with a `Turn` for each vector, and the code is not running.
            let turns = unsafe {
                std::slice::from_raw_parts_mut(resident.block.start().cast::<Turn>(), geometry.vectors() as usize)
            };
            match resident.barriers.settle(turns, geometry.lanes) {
                Status::Ready => {}
                Status::Ended => return Ok(true),
                Status::Deadlock(vector) => {
                    let span = self.interface.pauses[(turns[vector].resume % Turn::WAITING) as usize - 1];
                    let site = Site { span, group: resident.number, thread: geometry.thread(vector as u32, 0) };
                    return Err(self.context.fault(site, FaultKind::Trap(Trap::Deadlock, 0)));
                }
            }
        }
        Ok(false)
    }

    fn new_group(&mut self) -> Block {
        let bytes = self.interface.group.bytes(self.context.shared_bytes());
        let mut block = self
            .workspace
            .spare_group
            .take()
            .filter(|block| block.bytes() >= bytes)
            .unwrap_or_else(|| Block::new(bytes));
        block.clear(0..self.interface.group.frames);
        block
    }

    /// Runs the code for `count` groups along X.
    fn call(&mut self, host: &mut Host<'_>, first: [u32; 3], count: u32, group: &mut Block) -> Result<(), Stopped> {
        let (worker, group) = (self.workspace.block.start(), group.start());
        host.group = group;
        let header = Header {
            call: host::call,
            host: std::ptr::from_mut(host).cast(),
            stop: self.context.stop_flag(),
            inputs: self.inputs.as_ptr(),
            shadow: self.workspace.shadow.start(),
            group_id: first,
            group_end: first[0] + count,
        };
        // SAFETY: the blocks have the layout that the code was emitted for. It touches other memory only within
        // bounds that the host has found under this launch's pin, or under one of the same epoch.
        unsafe {
            worker.cast::<Header>().write(header);
            (self.entry)(worker, group);
        }
        self.context.poll()
    }
}
