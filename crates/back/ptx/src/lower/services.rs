//! Refuses the services that CUDA's driver does not supply.

use crosswarp_back_gpu::Refusal;
use crosswarp_ir::{Function, Module, Op, Service, Value, View};

pub fn check(function: &Function, module: &Module) -> Result<(), Refusal> {
    use Service::{ExchangeError, IsArgument, Print, QueueCopy, QueueFill};
    let refusals = function.instructions().filter_map(|inst| match inst.view() {
        View::Service { service: Print, args: &[format, _], .. } if formats_vectors(function, module, format) => {
            Some((inst.span, "CUDA's `printf` cannot print vectors"))
        }
        View::Service { service: QueueCopy | QueueFill | ExchangeError | IsArgument, .. } => {
            Some((inst.span, "this part of the device runtime cannot be translated; the `cuda` device runs it"))
        }
        _ => None,
    });
    refusals.min().map_or(Ok(()), |(span, why)| Err((span, why.into())))
}

/// Whether `format` is a variable whose text has a conversion such as `%v4f`.
fn formats_vectors(function: &Function, module: &Module, format: Value) -> bool {
    let Some(Op::GlobalAddress(global)) = function.producer(format).map(|inst| inst.op) else { return false };
    let text = String::from_utf8_lossy(&module.globals[global].contents).replace("%%", "");
    let is_option = |c: char| c.is_ascii_digit() || "-+ #.*".contains(c);
    text.split('%').skip(1).any(|conversion| conversion.trim_start_matches(is_option).starts_with('v'))
}
