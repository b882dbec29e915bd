//! Calls of the module's own functions, and of those that it only declares.

use crosswarp_ir::mangling::as_written;
use crosswarp_ir::{Func, Op, Service, Space, Symbol, Type, Value, Values};
use itertools::Itertools;

use super::function::Role;
use super::memory::Cell;
use super::{Lowering, Problem, Result, mistyped, one, unsupported};
use crate::ast::{Argument, Call, Callee, Cast, Expr, Item, Operand, Operation, Passing, Sym};
use crate::target::Family;
use crate::types::{Scalar, Ty};

/// A call of a function that we provide.
#[derive(Clone, Copy)]
pub struct Builtin<'m> {
    pub name: &'m str,
    pub arguments: &'m [Argument<'m>],
    pub result: Ty,
    /// The result's leaves.
    pub results: &'m [Type],
}

impl<'m> Builtin<'m> {
    /// The first operands. Releases differ in the flags that follow them.
    pub fn operands<const N: usize>(&self) -> Result<[&'m Operand<'m>; N]> {
        let Some(arguments) = self.arguments.first_chunk() else { return mistyped() };
        Ok(arguments.each_ref().map(|argument| &argument.operand))
    }

    pub fn literal(&self, index: usize) -> Result<i64> {
        self.arguments.get(index).and_then(|argument| argument.operand.literal()).map_or_else(mistyped, Ok)
    }

    pub fn unknown<T>(&self) -> Result<T> {
        unsupported(format!("`{}` is not supported", self.name))
    }
}

/// The symbol that an operand is, under any casts.
pub fn named_symbol(operand: &Operand<'_>) -> Option<Sym> {
    match &operand.expr {
        Expr::Symbol(sym) => Some(*sym),
        Expr::Operation(operation) if let Operation::Cast(Cast::BitCast, inner, _) = &**operation => {
            named_symbol(inner)
        }
        _ => None,
    }
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn call(&mut self, call: &'m Call<'m>) -> Result<Values> {
        let results = self.cx.leaves(call.result)?;
        let callee = match &call.callee {
            Callee::Assembly { template, constraints } => return self.inline_assembly(template, constraints, call),
            Callee::Value(callee) => callee,
        };
        let sym = named_symbol(callee).map(|sym| self.resolve(sym));
        let name = sym.map_or("", |sym| &self.unit.symbols[sym].name);
        // Their arguments may name values that no longer exist.
        if let Some(kind) = name.strip_prefix("llvm.dbg.") {
            let described = call
                .arguments
                .iter()
                .filter_map(|it| if let Expr::Metadata(meta) = &it.operand.expr { Some(&**meta) } else { None });
            if let Some(arguments) = described.collect_array().filter(|_| crosswarp_ir::debug::is_recording()) {
                self.describe(kind == "declare", arguments);
            }
            return Ok(Values::new());
        }
        let passed = call.arguments.iter().map(|argument| &argument.operand);
        let args = self.operands(passed.filter(|operand| !matches!(operand.expr, Expr::Metadata(_))))?.concat();
        match sym.map(|sym| (sym, &self.unit.symbols[sym].item, self.cx.addresses[sym])) {
            Some((sym, Item::Function(function), Some(Symbol::Function(func)))) => {
                let func = if self.cx.is_kernel(sym, function) { self.called_kernel(sym) } else { func };
                self.direct_call(func, &args, results)
            }
            Some((_, Item::Function(_), _)) => {
                let call = Builtin { name, arguments: &call.arguments, result: call.result, results };
                if self.tasklet.is_some() { self.dpu_builtin(&call, &args) } else { self.builtin(&call) }
            }
            _ => {
                let address = self.operand(callee)?[0];
                if self.tasklet.is_some() {
                    return self.dpu_indirect_call(address, &args, results);
                }
                let address = self.b.resize_u(address, Type::I64);
                Ok(self.b.emit(Op::CallIndirect, &[&[address], &args[..]].concat(), results))
            }
        }
    }

    fn called_kernel(&mut self, sym: Sym) -> Func {
        if let Some(&func) = self.cx.called_kernels.get(&sym) {
            return func;
        }
        let func = self.cx.declare_function(sym, Role::Called);
        self.cx.called_kernels.insert(sym, func);
        func
    }

    fn direct_call(&self, func: Func, args: &[Value], results: &[Type]) -> Result<Values> {
        if self.tasklet.is_some() {
            return self.dpu_call(func, args, results);
        }
        let callee = &self.cx.module.functions[func];
        if !self.have_types(args, &callee.types(callee.params())) || callee.returns != results {
            return unsupported(format!("the call does not have the type of `{}`", as_written(&callee.name)));
        }
        Ok(self.b.emit(Op::Call(func), args, results))
    }

    /// The arguments are valid by now, so any mismatch is only a form that we do not know.
    pub(super) fn builtin(&mut self, call: &Builtin<'m>) -> Result<Values> {
        let values = match call.name.strip_prefix("llvm.") {
            Some(name) => self.intrinsic(name, call),
            None => self.external(call),
        };
        match values {
            Ok(values) if self.have_types(&values, call.results) => Ok(values),
            Ok(_) | Err(Problem::Invalid(_)) => {
                unsupported(format!("`{}` is not supported with these types", as_written(call.name)))
            }
            Err(problem) => Err(problem),
        }
    }

    fn external(&mut self, call: &Builtin<'m>) -> Result<Values> {
        if let Some(values) = self.library_function(call) {
            return values;
        }
        if call.name == "printf" || call.name.starts_with("_Z6printf") {
            return self.printf(call);
        }
        if let Some(func) = self.provided(call.name) {
            let args = self.provided_arguments(call)?;
            return self.direct_call(func, &args, call.results);
        }
        self.opencl_builtin(call.name, call)
    }

    fn provided(&mut self, name: &str) -> Option<Func> {
        if self.unit.target.family == Family::Nvptx && !self.cx.provided.contains_key(name) {
            let function = crosswarp_front_ptx::runtime_function(&mut self.cx.module, name)?;
            let func = self.cx.module.functions.push(function);
            self.cx.provided.insert(name.to_owned(), func);
        }
        self.cx.provided.get(name).copied()
    }

    /// Arguments as PTX takes them: pointers are generic, and a structure is its fields.
    fn provided_arguments(&mut self, call: &Builtin<'m>) -> Result<Values> {
        let mut args = Values::new();
        for Argument { operand, passing, align } in call.arguments {
            match (*passing, self.unit.types.scalar(operand.ty)) {
                (Passing::ByValue(ty), _) => {
                    let location = self.pointed_at(operand, align.unwrap_or(1))?;
                    args.extend(self.load(ty, location)?);
                }
                (_, Some(Scalar::Pointer(_))) => args.push(self.generic_pointer(operand)?),
                _ => args.extend(self.operand(operand)?),
            }
        }
        Ok(args)
    }

    pub(super) fn opencl_builtin(&mut self, name: &str, call: &Builtin<'m>) -> Result<Values> {
        let args = self.operands(call.arguments.iter().map(|argument| &argument.operand))?;
        let target = &self.unit.target;
        let opencl = crosswarp_front_opencl::Call {
            name,
            args: &args.into_iter().map(Values::into_vec).collect::<Vec<_>>(),
            results: call.results,
            space: &|number| target.space(number),
            narrow_null: target.narrow_null(),
            subgroup_size: self.subgroup_size(),
        };
        match crosswarp_front_opencl::emit(&opencl, self.b, &mut self.cx.module, &mut self.cx.math) {
            Some(values) => Ok(values.into()),
            None => {
                unsupported(format!("`{}` is not defined, and is no built-in that we support", as_written(call.name)))
            }
        }
    }

    pub(super) fn subgroup_size(&self) -> u32 {
        self.frame.function.map_or(32, |function| self.cx.subgroup_size(function))
    }

    /// OpenCL's `printf`. For NVIDIA's GPUs, clang has already made it a call of `vprintf`.
    fn printf(&mut self, call: &Builtin<'m>) -> Result<Values> {
        let (b, [format]) = (self.b, call.operands()?);
        let format = self.generic_pointer(format)?;
        let mut values = Values::new();
        for Argument { operand, .. } in &call.arguments[1..] {
            match self.unit.types.scalar(operand.ty) {
                Some(Scalar::Pointer(_)) => values.push(self.generic_pointer(operand)?),
                Some(Scalar::Float(_)) => {
                    values.push(b.convert(super::cast::WIDEN, self.operand(operand)?[0], Type::F64))
                }
                Some(Scalar::Int(..32)) => values.push(self.int(operand)?.resize_s(32).value()),
                _ => values.extend(self.operand(operand)?),
            }
        }
        let mut end = 0u64;
        let place = |&value: &Value| {
            let ty = b.ty(value);
            let offset = end.next_multiple_of(ty.bytes().into());
            end = offset + u64::from(ty.bytes());
            if ty == Type::I1 { mistyped() } else { Ok((offset, ty)) }
        };
        let cells: Vec<Cell> = values.iter().map(place).collect::<Result<_>>()?;
        let buffer = self.slot(None, end, 8)?;
        buffer.write(b, &cells, &values);
        b.service(Service::Print, true, &[format, b.to_generic(Space::Private, buffer.address)]);
        Ok(one(b.constant(Type::I32, 0)))
    }

    /// The first arguments, each one value of the type given.
    pub(super) fn scalars<const N: usize>(&mut self, call: &Builtin<'m>, types: [Type; N]) -> Result<[Value; N]> {
        let operands = call.operands::<N>()?.into_iter().zip(types);
        let values: Vec<Value> = operands.map(|(operand, ty)| self.scalar(operand, ty)).collect::<Result<_>>()?;
        values.try_into().or_else(|_| mistyped())
    }
}
