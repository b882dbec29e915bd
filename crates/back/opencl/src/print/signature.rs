//! A kernel's parameters, and the memory that it declares.

use crosswarp_ir::{ParamKind, Storage, Symbol, Type};

use super::arithmetic::from_bits;
use super::syntax::{Expr, signed_name, type_name};
use super::values::literal;
use super::{Linkage, Need, Printer};
use crate::Extra;
use crate::lower::{Form, Root};

impl Printer<'_> {
    /// Declares the source's parameters, and makes their values known.
    pub(super) fn source_params(&mut self) -> Vec<String> {
        let params = self.kernel.params.iter().zip(self.function.params()).enumerate();
        let declared = params.map(|(index, (param, &value))| {
            let name = self.values.names.claim(&param.name);
            let (declaration, expr) = match self.linkage {
                Linkage::Host => as_bits(param.kind.ty(), &name),
                Linkage::Alone { .. } => self.as_in_source(param.kind, Root::Param(index), &name),
            };
            self.values.bind(value, expr);
            declaration
        });
        declared.collect()
    }

    fn as_in_source(&mut self, kind: ParamKind, root: Root, name: &str) -> (String, Expr) {
        let (roots, variable) = (&self.lowered.roots, Expr::atom(name));
        let mut change = |what: String| self.printed.changed_params.push((name.to_owned(), what));
        match kind {
            ParamKind::Bytes { size, align } if roots.is_only_read(root) => {
                self.homes.insert(root, ("private", format!("{name}.bytes")));
                (format!("{} {name}", self.prelude.bytes_type(size, align)), literal(Type::I64, 0))
            }
            ParamKind::Bytes { size, .. } => {
                change(format!("a buffer that holds its {size} bytes"));
                (format!("global const void *{name}"), variable.cast("ulong"))
            }
            ParamKind::Local => {
                self.needs.insert(Need::Shared);
                let offset = variable.cast("size_t").binary("-", Expr::atom("cw_shared"));
                (format!("local uint4 *{name}"), offset.cast("uint"))
            }
            _ if matches!(kind, ParamKind::Pointer | ParamKind::Banks) || roots.is_accessed(root) => {
                (format!("global void *{name}"), variable.cast("ulong"))
            }
            ParamKind::Int(ty) | ParamKind::Signed(ty) if ty != Type::I1 => {
                (format!("{} {name}", signed_name(ty)), variable.being_signed())
            }
            ParamKind::Float(ty @ (Type::F32 | Type::F64)) => (format!("{} {name}", type_name(ty)), variable),
            ParamKind::Float(ty) => {
                change(format!("the bits of its {ty}"));
                as_bits(ty, name)
            }
            _ => as_bits(kind.ty(), name),
        }
    }

    /// Whether shared memory comes in several pieces. Its addresses are then distances from the first.
    pub(super) fn has_local_params(&self) -> bool {
        let is_alone = matches!(self.linkage, Linkage::Alone { .. });
        is_alone && self.kernel.params.iter().any(|param| param.kind == ParamKind::Local)
    }

    /// Declares what the body needs, some of it as more parameters.
    pub(super) fn memories(&mut self, params: &mut Vec<String>) -> Vec<String> {
        let (mut lines, private) = (Vec::new(), &self.lowered.private);
        for need in self.needs.clone() {
            let (extra, param) = match need {
                Need::Shared if self.declare_shared(&mut lines) => continue,
                Need::Shared => (Extra::Shared, "local uint4 *cw_memory"),
                Need::DynamicSharedBytes => (Extra::DynamicSharedBytes, "uint cw_dynamic_bytes"),
                Need::Variables => (Extra::Variables, "ulong cw_variables"),
                Need::Log => (Extra::Log, "ulong cw_log"),
                Need::Private => {
                    lines.push(array("uchar cw_private", private.bytes, private.align.max(16)));
                    continue;
                }
                Need::Published => {
                    lines.push(format!("local ulong cw_published[{}]", self.lowered.group.max_threads));
                    continue;
                }
            };
            self.printed.extras.push(extra);
            params.push(param.to_owned());
        }
        if self.lowered.form == Form::Coroutines {
            lines.extend(["local ulong cw_stamps[4]", "ulong cw_round = 0, cw_value = 0"].map(str::to_owned));
            // A compiler that knew their values would give the loop several back edges, which PoCL miscompiles.
            lines.push("volatile uint cw_resume = 0, cw_state = CW_RUNNING".to_owned());
        }
        lines
    }

    /// Says whether the size is fixed, so that no parameter is needed.
    fn declare_shared(&self, lines: &mut Vec<String>) -> bool {
        let reached = self.module.reachable(self.kernel.function).into_iter().filter_map(|symbol| match symbol {
            Symbol::Global(global) => Some(&self.module.globals[global]),
            Symbol::Function(_) => None,
        });
        let variables: Vec<_> =
            reached.filter(|it| matches!(it.storage, Storage::Shared | Storage::DynamicShared)).collect();
        let is_fixed = match self.linkage {
            Linkage::Host => false,
            Linkage::Alone { .. } => variables.iter().all(|data| data.storage == Storage::Shared),
        };
        if is_fixed {
            let align = variables.iter().map(|data| data.align).fold(16, u32::max);
            lines.push(array("local uchar cw_memory", self.lowered.shared.static_bytes.into(), align));
        }
        lines.push(match self.has_local_params() {
            true => "size_t cw_shared = (size_t)cw_memory".to_owned(),
            false => "local uchar *cw_shared = (local uchar *)cw_memory".to_owned(),
        });
        is_fixed
    }
}

fn as_bits(ty: Type, name: &str) -> (String, Expr) {
    let (carrier, variable) = (ty.as_int().max(Type::I8), Expr::atom(name));
    (format!("{} {name}", type_name(carrier)), if carrier == ty { variable } else { from_bits(variable, ty) })
}

fn array(start: &str, bytes: u64, align: u32) -> String {
    format!("{start}[{}] __attribute__((aligned({align})))", bytes.max(1))
}
