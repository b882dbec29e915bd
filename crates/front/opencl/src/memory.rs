//! Vector loads and stores, and questions about generic pointers.

use crosswarp_ir::{Access, Builder, Convert, Rounding, Space, Type, Value};

use crate::Site;
use crate::argument::{Argument, Pointer};
use crate::atomic::{GLOBAL_FENCE, LOCAL_FENCE};
use crate::convert::{split_rounding, split_width};

pub fn emit(site: &mut Site<'_, '_>, name: &str, args: &[Argument]) -> Option<Vec<Value>> {
    let b = site.b;
    let narrow = |space, pointer: &Argument| {
        let generic = pointer.scalar(Type::I64)?;
        Some(vec![b.select(lies_in(b, generic, space), b.resize_u(generic, Type::I32), site.call.narrow_null)])
    };
    match (name, args) {
        ("to_local", [pointer]) => narrow(Space::Shared, pointer),
        ("to_private", [pointer]) => narrow(Space::Private, pointer),
        ("to_global", [pointer]) => {
            let generic = pointer.scalar(Type::I64)?;
            let elsewhere = b.or(lies_in(b, generic, Space::Shared), lies_in(b, generic, Space::Private));
            Some(vec![b.select(b.not(elsewhere), generic, 0)])
        }
        ("get_fence", [Argument::Pointer(pointer)]) => {
            let local = lies_in(b, b.to_generic(pointer.space, pointer.address), Space::Shared);
            Some(vec![b.select(local, b.constant(Type::I32, LOCAL_FENCE), GLOBAL_FENCE)])
        }
        ("prefetch", [Argument::Pointer(_), _]) => Some(Vec::new()),
        (_, [offset, Argument::Pointer(base)]) => load(b, name.strip_prefix("vload")?, offset, *base),
        (_, [data, offset, Argument::Pointer(base)]) => store(b, name.strip_prefix("vstore")?, data, offset, *base),
        _ => None,
    }
}

fn lies_in(b: &Builder<'_>, generic: Value, space: Space) -> Value {
    b.eq(b.shr_u(generic, 32), space.window() >> 32)
}

fn load(b: &Builder<'_>, form: &str, offset: &Argument, base: Pointer) -> Option<Vec<Value>> {
    let Place { access, address, converts } = Place::new(b, form, offset, base)?;
    let widen =
        |element| if converts { b.convert(Convert::Float(Rounding::Nearest), element, Type::F32) } else { element };
    Some(b.load(access, true, address).into_iter().map(widen).collect())
}

fn store(b: &Builder<'_>, form: &str, data: &Argument, offset: &Argument, base: Pointer) -> Option<Vec<Value>> {
    let (form, rounding) = split_rounding(form);
    let Place { access, address, converts } = Place::new(b, form, offset, base)?;
    let data = data.vector().filter(|data| data.values.len() == usize::from(access.count))?;
    (data.ty == access.ty || converts && data.ty.is_float()).then_some(())?;
    let narrow = |element| b.convert(Convert::Float(rounding.unwrap_or_default()), element, access.ty);
    b.store(access, true, address, &data.map(narrow));
    Some(Vec::new())
}

/// What a `vload` or `vstore` reaches.
struct Place {
    access: Access,
    address: Value,
    /// Memory holds halves, which stand for wider floats.
    converts: bool,
}

impl Place {
    /// `form` is what follows `vload` or `vstore`.
    fn new(b: &Builder<'_>, form: &str, offset: &Argument, base: Pointer) -> Option<Self> {
        let (form, width) = split_width(form)?;
        let elements = Pointer { width, ..base };
        let (access, stride) = match (form, base.ty) {
            ("", _) | ("_half", Type::F16) => (elements.access(), width),
            ("a_half", Type::F16) => (elements.vector_access(), width.next_power_of_two()),
            _ => return None,
        };
        let address = base.offset(b, offset.index(b, Type::I64)?, stride).address;
        Some(Self { access, address, converts: !form.is_empty() })
    }
}
