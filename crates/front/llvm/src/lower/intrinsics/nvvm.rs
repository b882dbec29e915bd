//! NVVM's intrinsics. Nearly all are one PTX instruction by another name, and are handed on as that.

use crosswarp_ir::{Order, Scope, Space, Symbol, Type, Value, Values};

use super::{nvvm_image, nvvm_matrix, stem};
use crate::ast::{Cast, Update};
use crate::lower::call::Builtin;
use crate::lower::memory::Location;
use crate::lower::variable::evaluate;
use crate::lower::{Lowering, Result, mistyped, one};

/// The architecture that code is told it runs on, if it does not name one.
const DEFAULT_ARCHITECTURE: u32 = 80;

impl<'m> Lowering<'_, 'm> {
    pub(super) fn nvvm(&mut self, name: &str, call: &Builtin<'m>) -> Result<Values> {
        let b = self.b;
        let parts: Vec<&str> = stem(name).split('.').collect();
        match parts[..] {
            ["read", "ptx", "sreg", "warpsize"] => Ok(one(b.constant(Type::I32, 32))),
            ["read", "ptx", "sreg", ref register @ ..] => {
                let (register, axis) = match register {
                    [register @ .., axis @ ("x" | "y" | "z" | "w")] => (register, format!(".{axis}")),
                    _ => (register, String::new()),
                };
                let bits = call.results.first().map_or(32, |ty| ty.bits());
                self.as_ptx(&format!("mov.u{bits} $0, %{}{axis};", register.join("_")), call)
            }
            ["cp", "async", "wait", "group"] => {
                self.as_ptx(&format!("cp.async.wait_group {};", call.literal(0)?), call)
            }
            ["ldmatrix" | "stmatrix" | "wmma" | "mma", ..] => {
                let shape = nvvm_matrix::Call {
                    results: self.outputs(call.result).len(),
                    arguments: call.arguments.len(),
                    space: self.state_space(call),
                };
                nvvm_matrix::template(name, shape)
                    .map_or_else(|| call.unknown(), |template| self.as_ptx(&template, call))
            }
            ["tex" | "tld4" | "txq" | "suld" | "sust" | "suq", ..] => {
                let shape = nvvm_matrix::Call {
                    results: self.outputs(call.result).len(),
                    arguments: call.arguments.len(),
                    space: "",
                };
                nvvm_image::template(&name.split('.').collect::<Vec<_>>(), shape)
                    .map_or_else(|| call.unknown(), |it| self.as_ptx(&it, call))
            }
            ["wgmma", "wait_group", ..] => self.as_ptx(&format!("{name} {};", call.literal(0)?), call),
            ["reflect"] => self.reflect(call),
            ["ldg" | "ldu", "global", ..] => {
                let align = call.literal(1).ok().and_then(|align| u32::try_from(align).ok());
                let align = align.filter(|align| align.is_power_of_two()).unwrap_or(self.layout(call.result)?.align);
                let location = self.pointed_at(call.operands::<1>()?[0], align)?;
                let space = if location.space == Space::Generic { Space::Global } else { location.space };
                self.load(call.result, Location { space, order: Order::Invariant, ..location })
            }
            ["atomic", "load", op, ..] => self.nvvm_atomic(op, Scope::Device, call),
            ["atomic", op, "gen", _, scope] => {
                self.nvvm_atomic(op, if scope == "cta" { Scope::Group } else { Scope::Device }, call)
            }
            ["ptr", _, "to", _] | ["internal", "addrspace", "wrap"] => {
                self.cast(Cast::AddrSpaceCast, call.operands::<1>()?[0], call.result)
            }
            ["bitcast", _] => self.cast(Cast::BitCast, call.operands::<1>()?[0], call.result),
            ["move", ..] => self.operand(call.operands::<1>()?[0]),
            ["compiler", _] => Ok(Values::new()),
            ["max" | "min", "i" | "ll"] => self.generic(&format!("s{}", parts[0]), call),
            ["max" | "min", "ui" | "ull"] => self.generic(&format!("u{}", parts[0]), call),
            ["rotate", .., "b64"] => {
                let [x, count] = self.scalars(call, [Type::I64, Type::I32])?;
                let left = b.resize_u(if parts[1] == "right" { b.neg(count) } else { count }, Type::I64);
                Ok(one(b.or(b.shl(x, left), b.shr_u(x, b.neg(left)))))
            }
            ["abs", "i" | "ll"] => self.generic("abs", call),
            ["brev32" | "brev64"] => self.generic("bitreverse", call),
            _ => match (template(name), instruction(name, call)) {
                (Some(template), _) => self.as_ptx(&template, call),
                (_, Some(opcode)) => self.as_ptx_instruction(&opcode, call),
                _ => call.unknown(),
            },
        }
    }

    /// The modifier for the space that the first argument points into.
    fn state_space(&self, call: &Builtin<'m>) -> &'static str {
        match call.arguments.first().map(|argument| self.space_of(argument.operand.ty)) {
            Some(Ok(Space::Shared)) => ".shared",
            Some(Ok(Space::Global)) => ".global",
            _ => "",
        }
    }

    fn nvvm_atomic(&mut self, op: &str, scope: Scope, call: &Builtin<'m>) -> Result<Values> {
        let [pointer, operand] = call.operands()?;
        let location = Location { order: Order::Relaxed, scope, ..self.pointed_at(pointer, 1)? };
        let update = match op {
            "cas" => return Ok(self.compare_exchange([operand, call.operands::<3>()?[2]], location)?.0),
            "add" if call.results.iter().any(|ty| ty.is_float()) => Update::Fadd,
            "inc" => Update::UincWrap,
            "dec" => Update::UdecWrap,
            "exch" => Update::Xchg,
            _ => op.parse().or_else(|_| call.unknown())?,
        };
        self.update(update, operand, location)
    }

    /// Answers a device library's question about how it is being compiled.
    pub(super) fn reflect(&mut self, call: &Builtin<'m>) -> Result<Values> {
        let architecture = self.frame.function.and_then(|function| self.cx.architecture(function));
        let [question] = self.scalars(call, [Type::I64])?;
        let answer = match self.string(question) {
            Some(b"__CUDA_ARCH") => 10 * u64::from(architecture.unwrap_or(DEFAULT_ARCHITECTURE)),
            Some(b"__CUDA_FTZ") => self.unit.module_flag("nvvm-reflect-ftz").unwrap_or(0).into(),
            Some(b"__CUDA_PREC_SQRT" | b"__CUDA_PREC_DIV") => 1,
            Some(_) => 0,
            None => return mistyped(),
        };
        Ok(one(self.b.constant(Type::I32, answer)))
    }

    /// The string that a pointer names, if it lies in a module variable.
    fn string(&self, pointer: Value) -> Option<&[u8]> {
        let (Some(Symbol::Global(global)), offset) = evaluate(&self.b.function(), pointer)? else { return None };
        self.cx.module.globals[global].contents.get(offset as usize..)?.split(|&byte| byte == 0).next()
    }
}

/// PTX for the intrinsics whose operands are not just their result and their arguments in order.
fn template(name: &str) -> Option<String> {
    let parts: Vec<&str> = name.split('.').collect();
    let reduction = |op: &str, operands: &str, vote: &str| match op {
        "popc" => format!("{{ .reg .pred p; setp.ne.b32 p, {vote}, 0; bar.red.popc.u32 $0, {operands}, p; }}"),
        _ => format!(
            "{{ .reg .pred p; setp.ne.b32 p, {vote}, 0; bar.red.{op}.pred p, {operands}, p; selp.b32 $0, 1, 0, p; }}"
        ),
    };
    Some(match parts[..] {
        ["barrier0"] => "bar.sync 0;".into(),
        ["barrier0", op] => reduction(op, "0", "$1"),
        ["shfl", "sync", mode, "i32" | "f32"] => format!("shfl.sync.{mode}.b32 $0, $2, $3, $4, $1;"),
        ["shfl", "sync", mode, _] => format!("shfl.sync.{mode}.b32 $0|$1, $3, $4, $5, $2;"),
        ["shfl", mode, "i32" | "f32"] => format!("shfl.{mode}.b32 $0, $1, $2, $3;"),
        ["shfl", mode, _] => format!("shfl.{mode}.b32 $0|$1, $2, $3, $4;"),
        ["vote", "ballot", "sync"] => "vote.sync.ballot.b32 $0, $2, $1;".into(),
        ["vote", mode, "sync"] => format!("vote.sync.{mode}.pred $0, $2, $1;"),
        ["match", "any", "sync", ty] => format!("match.any.sync.b{} $0, $2, $1;", ty.strip_prefix('i')?),
        ["match", "all", "sync", ty] => {
            format!("match.all.sync.b{} $0|$1, $3, $2;", ty.strip_prefix('i')?.strip_suffix('p')?)
        }
        ["cp", "async", cache, "shared", "global", bytes] => {
            format!("cp.async.{cache}.shared.global [$0], [$1], {bytes};")
        }
        ["cp", "async", cache, "shared", "global", bytes, "s"] => {
            format!("cp.async.{cache}.shared.global [$0], [$1], {bytes}, $2;")
        }
        ["cp", "async", "mbarrier", "arrive", ..] => format!("{name}.b64 [$0];"),
        ["mbarrier", "init", ..] => format!("{name}.b64 [$0], $1;"),
        ["mbarrier", "inval", ..] => format!("{name}.b64 [$0];"),
        ["mbarrier", "pending", "count"] => "mbarrier.pending_count.b64 $0, $1;".into(),
        ["mbarrier", "test", "wait"] | ["mbarrier", "test", "wait", "shared"] => {
            format!("{}.b64 $0, [$1], $2;", name.replace("test.wait", "test_wait"))
        }
        ["mbarrier", "arrive", ref rest @ ..]
            if rest.iter().all(|it| ["drop", "noComplete", "shared"].contains(it)) =>
        {
            let count = if rest.contains(&"noComplete") { ", $2" } else { "" };
            format!("{}.b64 $0, [$1]{count};", name.replace("arrive.drop", "arrive_drop"))
        }
        ["cp", "async", "commit", "group"] => "cp.async.commit_group;".into(),
        ["cp", "async", "wait", "all"] => "cp.async.wait_all;".into(),
        ["mapa"] => "mapa.u64 $0, $1, $2;".into(),
        ["getctarank"] => "getctarank.u64 $0, $1;".into(),
        ["is_explicit_cluster"] => "mov.pred $0, %is_explicit_cluster;".into(),
        ["elect", "sync"] => "elect.sync $0|$1, $2;".into(),
        ["lohi", "i2d"] => "mov.b64 $0, {$1, $2};".into(),
        ["d2i", "lo"] => "{ .reg .b32 other; mov.b64 {$0, other}, $1; }".into(),
        ["d2i", "hi"] => "{ .reg .b32 other; mov.b64 {other, $0}, $1; }".into(),
        ["rotate", "b32"] => "shf.l.wrap.b32 $0, $1, $1, $2;".into(),
        ["fshl" | "fshr", "clamp", "i32"] => format!("shf.{}.clamp.b32 $0, $2, $1, $3;", &parts[0][3..]),
        ["idp2a", a, c] => {
            format!(
                "{{ .reg .b32 h; dp2a.hi.{a}32.{c}32 h, $1, $2, $4; \
                 dp2a.lo.{a}32.{c}32 $0, $1, $2, $4; selp.b32 $0, h, $0, $3; }}"
            )
        }
        _ => return None,
    })
}

/// The opcode of the PTX instruction that takes an intrinsic's result and its arguments in order.
fn instruction(name: &str, call: &Builtin<'_>) -> Option<String> {
    let parts: Vec<&str> = name.split('.').collect();
    let signedness = |ty: &str| if ty.starts_with('u') { 'u' } else { 's' };
    Some(match parts[..] {
        ["barrier"] | ["bar", "sync"] | ["barrier", "n"] | ["barrier", "cta", "sync", "aligned", _] => {
            "bar.sync".into()
        }
        ["barrier", "sync", ..] | ["barrier", "cta", "sync", _] => "barrier.sync".into(),
        ["barrier", "cta", "arrive", ..] => "bar.arrive".into(),
        ["barrier", "cta", "red", "popc", ..] => "bar.red.popc.u32".into(),
        ["barrier", "cta", "red", op, ..] => format!("bar.red.{op}.pred"),
        ["bar", "warp", "sync"] | ["membar", _] | ["exit"] | ["isspacep", _] | ["fence", "sc", _] => name.into(),
        ["barrier", "cluster", ..] | ["wgmma", "fence" | "commit_group", ..] => name.into(),
        ["activemask" | "fns"] | ["bmsk", _] | ["vote", "ballot"] => format!("{name}.b32"),
        ["vote", _] => format!("{name}.pred"),
        ["nanosleep"] => "nanosleep.u32".into(),
        ["prmt"] => "prmt.b32".into(),
        ["prmt", mode @ ("rc8" | "rc16" | "ecl" | "ecr" | "f4e" | "b4e")] => format!("prmt.b32.{mode}"),
        ["redux", "sync", op @ ("and" | "or" | "xor")] => format!("redux.sync.{op}.b32"),
        ["redux", "sync", op] => format!("redux.sync.{}.{}32", op.trim_start_matches('u'), signedness(op)),
        ["clz" | "popc", ty] => format!("{}.b{}", parts[0], &ptx_type(ty)?[1..]),
        ["mulhi", ty] => format!("mul.hi.{}", ptx_type(ty)?),
        ["mul24", ty] => format!("mul24.lo.{}", ptx_type(ty)?),
        ["sad", ty] => format!("sad.{}", ptx_type(ty)?),
        ["idp4a", a, c] => format!("dp4a.{a}32.{c}32"),
        ["sext" | "zext", mode] => format!("szext.{mode}.{}32", if parts[0] == "zext" { 'u' } else { 's' }),
        ["h2f"] => "cvt.f32.f16".into(),
        [pair, ref modifiers @ ..] if let Some(opcode) = conversion(pair, modifiers) => opcode,
        [op, ref modifiers @ ..] => float_instruction(op, modifiers, call)?,
        [] => return None,
    })
}

/// PTX's name for a type, from that in NVVM's intrinsics or in libdevice's functions.
fn ptx_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "s" => "s16",
        "us" => "u16",
        "i" | "int" => "s32",
        "ui" | "uint" => "u32",
        "ll" => "s64",
        "ull" => "u64",
        "h" | "half" | "f16" => "f16",
        "f16x2" => "f16x2",
        "bf16" => "bf16",
        "bf16x2" => "bf16x2",
        "tf32" => "tf32",
        "f" | "ff" | "float" => "f32",
        "d" | "double" => "f64",
        _ => return None,
    })
}

/// The `cvt` for a name such as `f2i`.
pub fn conversion(pair: &str, modifiers: &[&str]) -> Option<String> {
    let (from, to) = pair.split_once('2')?;
    let (from, to) = (ptx_type(from)?, ptx_type(to)?);
    let mut opcode = String::from("cvt");
    let exact = to == "f64" && from.ends_with("32") || (from, to) == ("f16", "f32");
    for modifier in modifiers {
        match modifier.len() {
            2 if exact && from.starts_with('f') => {}
            2 if to.starts_with(['s', 'u']) => opcode += &format!(".{modifier}i"),
            _ => opcode += &format!(".{modifier}"),
        }
    }
    Some(format!("{opcode}.{to}.{from}"))
}

fn float_instruction(op: &str, modifiers: &[&str], call: &Builtin<'_>) -> Option<String> {
    let ty = match call.results {
        [Type::F16] => "f16",
        [Type::F16, Type::F16] => "f16x2",
        // Until release 17, these were held in integers.
        [Type::BF16 | Type::I16] => "bf16",
        [Type::BF16, Type::BF16] | [Type::I32] => "bf16x2",
        [Type::F32] => "f32",
        [Type::F64] => "f64",
        _ => return None,
    };
    let kept = modifiers.iter().filter(|part| ptx_type(part).is_none() && !part.contains(char::is_numeric));
    let modifiers: String = kept.map(|&part| if part == "nan" { ".NaN".into() } else { format!(".{part}") }).collect();
    let whole = |direction: &str| format!("cvt.{direction}{modifiers}.{ty}.{ty}");
    Some(match op {
        "floor" => whole("rmi"),
        "ceil" => whole("rpi"),
        "trunc" => whole("rzi"),
        "round" => whole("rni"),
        "saturate" => format!("cvt{modifiers}.sat.{ty}.{ty}"),
        "sqrt" if modifiers.is_empty() => format!("sqrt.rn.{ty}"),
        "fmin" | "fmax" | "fabs" => format!("{}{modifiers}.{ty}", &op[1..]),
        "add" | "sub" | "mul" | "div" | "fma" | "rcp" | "sqrt" | "rsqrt" | "ex2" | "lg2" | "sin" | "cos" | "tanh"
        | "abs" | "neg" => format!("{op}{modifiers}.{ty}"),
        _ => return None,
    })
}
