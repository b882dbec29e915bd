//! CUDA's error codes, as device code sees them.

use crosswarp_ir::Type::{I32, I64};
use crosswarp_ir::{Builder, GlobalData, Module, Op, Service, Storage, Value, Values};

pub const INVALID_VALUE: u32 = 1;
pub const MEMORY_ALLOCATION: u32 = 2;
pub const INVALID_DIRECTION: u32 = 21;

/// The code, name and description of each error that a call on the device can give.
const ERRORS: [(u32, [&str; 2]); 5] = [
    (0, ["cudaSuccess", "no error"]),
    (INVALID_VALUE, ["cudaErrorInvalidValue", "invalid argument"]),
    (MEMORY_ALLOCATION, ["cudaErrorMemoryAllocation", "out of memory"]),
    (9, ["cudaErrorInvalidConfiguration", "invalid configuration argument"]),
    (INVALID_DIRECTION, ["cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"]),
];
const UNKNOWN: &str = "unrecognized error code";

#[derive(Clone, Copy)]
pub enum Text {
    Name,
    Description,
}

/// Gives `code`, which becomes the thread's last error unless it is 0.
pub fn report(b: &Builder<'_>, code: Value) -> Values {
    b.service(Service::ExchangeError, b.ne(code, 0), &[code]);
    [code].into_iter().collect()
}

/// Reports `code` if `has_failed`, and else success.
pub fn fail_if(b: &Builder<'_>, has_failed: Value, code: u32) -> Values {
    report(b, b.select(has_failed, b.number(I32, code), 0))
}

pub fn take_last(b: &Builder<'_>) -> Values {
    b.service(Service::ExchangeError, true, &[b.number(I32, 0)])
}

/// The address of the C string for `code`, in a table that is added to `module`.
pub fn text(module: &mut Module, b: &Builder<'_>, code: Value, which: Text) -> Values {
    let mut table = format!("{UNKNOWN}\0");
    let offset = ERRORS.iter().fold(b.number(I64, 0), |others, (known, texts)| {
        let start = b.number(I64, table.len() as u64);
        table.extend([texts[which as usize], "\0"]);
        b.select(b.eq(code, *known), start, others)
    });
    let data =
        GlobalData::new(format!("error_texts_{}", module.globals.len()), Storage::Literal, table.len() as u64, 1);
    let global = module.globals.push(GlobalData { contents: table.into_bytes(), ..data });
    [b.add(b.pure(Op::GlobalAddress(global), &[], I64), offset)].into_iter().collect()
}
