//! Services as the functions that CUDA's driver supplies, which take the hardware's addresses.

use crosswarp_ir::{Builder, Func, Function, Module, Op, Service, Space, Type, Value};

use super::{Refusal, instructions};

pub fn adapt_services(function: &mut Function, module: &Module, children: &[Func]) -> Result<(), Refusal> {
    let prints = instructions(function).filter(|inst| inst.op == Op::Service(Service::Print));
    if let Some(inst) =
        prints.filter(|inst| formats_vectors(function, module, inst.args[1])).min_by_key(|inst| inst.span)
    {
        return Err((inst.span, "CUDA's `printf` cannot print vectors".into()));
    }
    let needs_host = |service| {
        matches!(service, Service::QueueCopy | Service::QueueFill | Service::ExchangeError | Service::IsArgument)
    };
    if let Some(inst) =
        instructions(function).find(|inst| matches!(inst.op, Op::Service(service) if needs_host(service)))
    {
        return Err((
            inst.span,
            "this part of the device runtime cannot be translated; the `cuda` device runs it".into(),
        ));
    }
    function.expand(|b, inst| {
        let Op::Service(service) = inst.op else { return None };
        let mut args = inst.args[1..].to_vec();
        match service {
            Service::Print | Service::AssertionFailed => {
                args.iter_mut().filter(|arg| b.ty(**arg) == Type::I64).for_each(|arg| *arg = hardware_address(b, *arg));
            }
            Service::Launch | Service::TailLaunch => {
                let choose = |others, &func: &Func| {
                    b.select(b.eq(args[0], func.address()), b.pure(Op::FunctionAddress(func), &[], Type::I64), others)
                };
                args[0] = children.iter().fold(args[0], choose);
            }
            _ => return None,
        }
        Some(b.service(service, inst.args[0], &args))
    });
    Ok(())
}

fn hardware_address(b: &Builder<'_>, generic: Value) -> Value {
    let [offset, high] = b.halves(generic);
    let choose = |others, space: Space| b.select(b.eq(high, space.window() >> 32), b.to_generic(space, offset), others);
    [Space::Shared, Space::Private].into_iter().fold(generic, choose)
}

/// Whether `format` is a variable whose text has a conversion such as `%v4f`.
fn formats_vectors(function: &Function, module: &Module, format: Value) -> bool {
    let Some(Op::GlobalAddress(global)) = function.producer(format).map(|inst| inst.op) else { return false };
    let text = String::from_utf8_lossy(&module.globals[global].contents).replace("%%", "");
    let is_option = |c: char| c.is_ascii_digit() || "-+ #.*".contains(c);
    text.split('%').skip(1).any(|conversion| conversion.trim_start_matches(is_option).starts_with('v'))
}
