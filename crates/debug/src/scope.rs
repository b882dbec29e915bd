//! What one frame of one thread can see, while the job is stopped.

use std::sync::Arc;

use crosswarp::ScalarType;
use crosswarp_interp::View;
use crosswarp_ir::debug::{Home, SourceType, Variable};
use crosswarp_ir::{Space, Symbol, Type};
use itertools::Itertools;

use crate::Answer;
use crate::program::{Place, Program, source_line};
use crate::threads::{Frame, Thread, Threads};
use crate::value::{At, Number, Value};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub program: &'a Program,
    pub threads: &'a Threads,
    pub view: &'a View<'a>,
    /// The name, type and length of each of the job's buffers.
    pub buffers: &'a [(String, ScalarType, u64)],
    pub thread: Thread,
    /// Counted from the innermost.
    pub level: usize,
}

impl<'a> Scope<'a> {
    /// Innermost first.
    pub fn frames(&self) -> Vec<Frame> {
        self.threads.stack(self.thread).iter().flat_map(|stack| stack.iter().rev().copied()).collect()
    }

    pub fn frame(&self) -> Option<Frame> {
        self.frames().get(self.level).copied()
    }

    /// Another thread of the group.
    pub fn in_thread(self, index: u32) -> Answer<Self> {
        let thread = Thread { index, ..self.thread };
        match self.threads.stack(thread) {
            Some(_) => Ok(Self { thread, level: 0, ..self }),
            None if index >= self.view.context().launch().threads() => Err(format!("a group has no thread {index}")),
            None => {
                Err(format!("thread {index} has not started, or has ended; `break LINE thread {index}` stops in it"))
            }
        }
    }

    /// Those of the group that have started and not ended.
    pub fn live_threads(self) -> impl Iterator<Item = Self> {
        (0..self.view.context().launch().threads()).filter_map(move |index| self.in_thread(index).ok())
    }

    pub fn thread_name(&self) -> String {
        let launch = self.view.context().launch();
        let [thread, group] =
            [launch.thread_id(self.thread.index), launch.group_id(self.thread.group)].map(|id| id.iter().join(", "));
        format!("thread {} ({thread}) of group ({group})", self.thread.index)
    }

    pub fn function_name(&self, frame: &Frame) -> String {
        let name = &self.view.module().functions[frame.function].name;
        let name = crosswarp::as_written(name);
        if frame.is_inlined { format!("code inlined in {name}") } else { name }
    }

    /// The source's line, and then the module's if that is another.
    pub fn places(&self, frame: &Frame) -> Vec<Place> {
        [frame.span.origin, frame.span.line]
            .into_iter()
            .flatten()
            .map(|line| Place::of(&self.view.module().sources, line))
            .collect()
    }

    pub fn read(&self, address: u64, bytes: u64) -> Answer<Vec<u8>> {
        let byte = |offset| match Space::resolve(address.wrapping_add(offset)) {
            (Space::Private, at) => self.view.private_byte(self.thread.index, at as u32),
            _ => self.view.peek(address.wrapping_add(offset), 1).map(|byte| byte as u8),
        };
        (0..bytes).map(byte).collect::<Option<_>>().ok_or_else(|| format!("there is no memory at {address:#x}"))
    }

    /// The name of the allocation at an address, and the offset in it.
    pub fn allocation(&self, address: u64) -> Option<(String, u64)> {
        let mut all = self.view.context().instance().memory().allocations().into_iter();
        all.find(|(_, range)| (range.start..=range.end).contains(&address))
            .map(|(name, range)| (name, address - range.start))
    }

    pub fn address_of(&self, allocation: &str) -> Option<u64> {
        let mut all = self.view.context().instance().memory().allocations().into_iter();
        all.find(|(name, _)| name == allocation).map(|(_, range)| range.start)
    }

    fn known(&self) -> impl Iterator<Item = (&'a Variable, Value)> {
        let values = self.frame().into_iter().flat_map(|frame| self.threads.values(self.thread, frame.depth));
        values.sorted().map(|(index, bits)| {
            let variable = &self.program.info.variables[index as usize];
            let at = if variable.home == Home::Memory { At::Memory(bits) } else { At::Bits(bits) };
            (variable, Value { ty: variable.ty.clone(), at })
        })
    }

    /// The variables that the frame's line can name, but for those that others hide.
    pub fn locals(&self) -> Vec<(Arc<str>, Value)> {
        let line = self.frame().and_then(|frame| source_line(frame.span));
        let start = |variable: &Variable| {
            let ((file, lines), line) = variable.scope.as_ref().zip(line)?;
            (*file == line.file && lines.contains(&line.number)).then(|| *lines.start())
        };
        let visible =
            self.known().filter_map(|(variable, value)| Some((start(variable)?, variable.name.clone(), value)));
        let inner_first = visible.sorted_by_key(|it| it.0).rev().unique_by(|it| it.1.clone()).collect_vec();
        inner_first.into_iter().rev().map(|(_, name, value)| (name, value)).collect()
    }

    pub fn registers(&self) -> Vec<(Arc<str>, Value)> {
        self.known().filter(|(it, _)| it.home == Home::Register).map(|(it, value)| (it.name.clone(), value)).collect()
    }

    pub fn lookup(&self, name: &str) -> Answer<Value> {
        let is_named =
            |own: &str| own == name || name.strip_prefix('$').is_some_and(|it| own.trim_start_matches('%') == it);
        let own =
            self.locals().into_iter().chain(self.registers()).find(|(own, _)| is_named(own)).map(|(_, value)| value);
        let found = own.or_else(|| self.global(name)).or_else(|| self.buffer(name)).or_else(|| self.special(name));
        found.ok_or_else(|| format!("`{name}` has no value here; `info locals` and `info registers` list what has"))
    }

    fn global(&self, name: &str) -> Option<Value> {
        let (context, module) = (self.view.context(), self.view.module());
        let mut described = self.program.info.variables.iter().filter(|it| *it.name == *name);
        described.find_map(|variable| {
            let Home::Global(symbol) = &variable.home else { return None };
            let global = module.reachable(context.kernel().function).into_iter().find_map(|it| match it {
                Symbol::Global(global) if module.globals[global].name == *symbol => Some(global),
                _ => None,
            })?;
            let address = context.instance().address(context.launch().kernel, global);
            Some(Value {
                ty: variable.ty.clone(),
                at: At::Memory(module.globals[global].storage.space().window() + address),
            })
        })
    }

    fn buffer(&self, name: &str) -> Option<Value> {
        let &(_, ty, count) = self.buffers.iter().find(|it| it.0 == name)?;
        let element = match (ty.range(), ty.bytes() as u32) {
            (Some(range), bytes) => SourceType::Int { bytes, is_signed: *range.start() < 0 },
            (None, bytes) => {
                SourceType::Float([Type::F16, Type::F32, Type::F64].into_iter().find(|it| it.bytes() == bytes)?)
            }
        };
        Some(Value { ty: SourceType::Array(element.into(), count), at: At::Memory(self.address_of(name)?) })
    }

    /// Such as `threadIdx.x`.
    fn special(&self, name: &str) -> Option<Value> {
        let (launch, (stem, axis)) = (self.view.context().launch(), name.split_once('.').unwrap_or((name, "x")));
        let sizes = match stem {
            "threadIdx" => launch.thread_id(self.thread.index),
            "blockIdx" => launch.group_id(self.thread.group),
            "blockDim" => launch.block,
            "gridDim" => launch.grid,
            "$thread" => [self.thread.index; 3],
            "$group" => [self.thread.group as u32; 3],
            "$lane" => [self.thread.index % self.threads.width; 3],
            _ => return None,
        };
        Some(Number::Int(sizes["xyz".find(axis)?].into()).into())
    }
}
