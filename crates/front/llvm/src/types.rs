//! LLVM's types: where their parts lie in memory, and which of our scalars hold their values.

use std::cell::OnceCell;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use crosswarp_ir::Type;
use rustc_hash::FxHashMap;

use crate::target::Target;

/// How deep types, constants and metadata may nest.
pub const MAX_NESTING: u32 = 128;
/// The most scalars that one value may have.
const MAX_LEAVES: u64 = 4096;
const MAX_INT_BITS: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u32);
entity_impl!(Ty);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeData<'a> {
    Void,
    Scalar(Scalar),
    Vector(u32, Ty),
    Array(u64, Ty),
    Struct {
        fields: Vec<Ty>,
        packed: bool,
    },
    Function {
        result: Ty,
        variadic: bool,
    },
    /// One that holds no data, or none that we support, by its name.
    Other(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// Held zero-extended, in the next wider type or else in `i64` limbs, the lowest first.
    Int(u32),
    Float(Type),
    /// Held as an address in our space for this address space. A buffer resource is held as an `i128` is.
    Pointer(u32),
}

impl Scalar {
    /// The width in memory.
    pub fn bits(self, target: &Target) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::Float(ty) => ty.bits(),
            Self::Pointer(space) => target.pointer_bits(space),
        }
    }

    /// The type and number of the values that hold it.
    pub fn leaves(self, target: &Target) -> Result<(Type, usize), String> {
        match self {
            Self::Int(bits) if bits > MAX_INT_BITS => Err(format!("integers are limited to {MAX_INT_BITS} bits")),
            Self::Int(bits) => Ok((container(bits), bits.div_ceil(64) as usize)),
            Self::Float(ty) => Ok((ty, 1)),
            Self::Pointer(number) if target.is_resource(number) => Ok((Type::I64, 2)),
            Self::Pointer(number) => match target.space(number) {
                Some(space) => Ok((space.address_type(), 1)),
                None => Err(format!("address space {number} is not supported")),
            },
        }
    }
}

/// The type that holds an integer, or each of its limbs.
pub fn container(bits: u32) -> Type {
    match bits {
        ..=1 => Type::I1,
        2..=8 => Type::I8,
        9..=16 => Type::I16,
        17..=32 => Type::I32,
        _ => Type::I64,
    }
}

#[derive(Clone, Default)]
pub struct Layout {
    /// The distance between elements of an array.
    pub size: u64,
    pub align: u32,
    /// For each field of a struct, its offset and the index of its first leaf.
    pub fields: Vec<(u64, usize)>,
    /// Saturates.
    leaf_count: u64,
    depth: u32,
    leaves: OnceCell<Result<Vec<Type>, String>>,
}

#[derive(Default)]
pub struct Types<'a> {
    data: PrimaryMap<Ty, TypeData<'a>>,
    interned: FxHashMap<TypeData<'a>, Ty>,
    /// A type's layout, or why it has none.
    layouts: SecondaryMap<Ty, Option<Result<Layout, String>>>,
}

impl<'a> Types<'a> {
    pub fn intern(&mut self, data: TypeData<'a>) -> Ty {
        *self.interned.entry(data).or_insert_with_key(|data| self.data.push(data.clone()))
    }

    /// A type that is opaque until it is defined.
    pub fn declare(&mut self, name: &'a str) -> Ty {
        self.data.push(TypeData::Other(name))
    }

    pub fn define(&mut self, named: Ty, body: Ty) {
        self.data[named] = self.data[body].clone();
    }

    pub fn data(&self, ty: Ty) -> &TypeData<'a> {
        &self.data[ty]
    }

    pub fn scalar(&self, ty: Ty) -> Option<Scalar> {
        if let TypeData::Scalar(scalar) = self.data[ty] { Some(scalar) } else { None }
    }

    /// The element and length of a vector. A scalar is one element.
    pub fn lanes(&self, ty: Ty) -> Option<(Scalar, usize)> {
        match self.data[ty] {
            TypeData::Vector(count, element) => Some((self.scalar(element)?, count as usize)),
            _ => Some((self.scalar(ty)?, 1)),
        }
    }

    pub fn layout(&self, ty: Ty) -> Result<&Layout, String> {
        self.layouts[ty].as_ref().ok_or_else(too_deep)?.as_ref().map_err(String::clone)
    }

    /// The type of a part of an aggregate, its offset in bytes, and the index of its first leaf.
    pub fn part(&self, ty: Ty, index: u64) -> Option<(Ty, u64, usize)> {
        let repeated = |count: u64, element: Ty| {
            let layout = self.layout(element).ok().filter(|_| index < count)?;
            Some((element, layout.size.checked_mul(index)?, layout.leaf_count.saturating_mul(index) as usize))
        };
        match self.data[ty] {
            TypeData::Array(count, element) => repeated(count, element),
            TypeData::Vector(count, element) => repeated(count.into(), element),
            TypeData::Struct { ref fields, .. } => {
                let &(offset, leaf) = self.layout(ty).ok()?.fields.get(index as usize)?;
                Some((fields[index as usize], offset, leaf))
            }
            _ => None,
        }
    }

    /// The types and offsets of an aggregate's parts, unless it holds no data at all.
    pub fn parts(&self, ty: Ty) -> impl Iterator<Item = (Ty, u64)> {
        let holds_data = self.layout(ty).is_ok_and(|layout| layout.leaf_count > 0);
        (0..)
            .map_while(move |index| self.part(ty, index).filter(|_| holds_data))
            .map(|(part, offset, _)| (part, offset))
    }

    /// The types of the scalars that hold a value.
    pub fn leaves(&self, ty: Ty, target: &Target) -> Result<&[Type], String> {
        if self.data[ty] == TypeData::Void {
            return Ok(&[]);
        }
        let layout = self.layout(ty)?;
        let flatten = || {
            if layout.leaf_count > MAX_LEAVES {
                return Err(format!("a value is limited to {MAX_LEAVES} scalars"));
            }
            if let Some(scalar) = self.scalar(ty) {
                return scalar.leaves(target).map(|(leaf, count)| vec![leaf; count]);
            }
            let parts: Result<Vec<_>, _> = self.parts(ty).map(|(part, _)| self.leaves(part, target)).collect();
            Ok(parts?.concat())
        };
        layout.leaves.get_or_init(flatten).as_deref().map_err(String::clone)
    }

    /// Lays out every type, once all are defined.
    pub fn lay_out(&mut self, target: &Target) {
        for ty in self.data.keys() {
            self.visit(ty, target, 0);
        }
    }

    fn visit(&mut self, ty: Ty, target: &Target, depth: u32) {
        if self.layouts[ty].is_some() || depth > MAX_NESTING {
            return;
        }
        // A type that holds itself finds this.
        self.layouts[ty] = Some(Err(too_deep()));
        match self.data[ty].clone() {
            TypeData::Vector(_, element) | TypeData::Array(_, element) => self.visit(element, target, depth + 1),
            TypeData::Struct { fields, .. } => fields.iter().for_each(|&field| self.visit(field, target, depth + 1)),
            _ => {}
        }
        let bounded = |layout: Layout| if layout.depth > MAX_NESTING { Err(too_deep()) } else { Ok(layout) };
        self.layouts[ty] = Some(self.compute(ty, target).and_then(bounded));
    }

    fn compute(&self, ty: Ty, target: &Target) -> Result<Layout, String> {
        let too_large = || "the type is too large".to_owned();
        let padded = |size: u64, align: u32| size.checked_next_multiple_of(align.into()).ok_or_else(too_large);
        let repeated = |count: u64, element: &Layout, size, align| Layout {
            size,
            align,
            leaf_count: element.leaf_count.saturating_mul(count),
            depth: element.depth + 1,
            ..Layout::default()
        };
        match self.data[ty] {
            TypeData::Scalar(scalar) => {
                let (align, leaves) = match scalar {
                    Scalar::Int(bits) => (target.int_align(bits), bits.div_ceil(64)),
                    Scalar::Float(ty) => (target.float_align(ty.bits()), 1),
                    Scalar::Pointer(space) => (target.pointer_align(space), 1 + u32::from(target.is_resource(space))),
                };
                let size = padded(scalar.bits(target).div_ceil(8).into(), align)?;
                Ok(Layout { size, align, leaf_count: leaves.into(), ..Layout::default() })
            }
            TypeData::Vector(count, element) => {
                let layout = self.layout(element)?;
                let scalar = self.scalar(element).ok_or("a vector's elements must be scalars")?;
                let bits = u64::from(scalar.bits(target)) * u64::from(count);
                let align = target.vector_align(bits);
                Ok(repeated(count.into(), layout, padded(bits.div_ceil(8), align)?, align))
            }
            TypeData::Array(count, element) => {
                let layout = self.layout(element)?;
                Ok(repeated(count, layout, layout.size.checked_mul(count).ok_or_else(too_large)?, layout.align))
            }
            TypeData::Struct { ref fields, packed } => {
                let mut whole = Layout { align: 1, ..Layout::default() };
                for &field in fields {
                    let field = self.layout(field)?;
                    let align = if packed { 1 } else { field.align };
                    let offset = padded(whole.size, align)?;
                    whole.fields.push((offset, whole.leaf_count as usize));
                    whole.size = offset.checked_add(field.size).ok_or_else(too_large)?;
                    whole.align = whole.align.max(align);
                    whole.leaf_count = whole.leaf_count.saturating_add(field.leaf_count);
                    whole.depth = whole.depth.max(field.depth + 1);
                }
                Ok(Layout { size: padded(whole.size, whole.align)?, ..whole })
            }
            TypeData::Void | TypeData::Function { .. } => Err("the type has no size".into()),
            TypeData::Other(name) => Err(format!("the type `{name}` is not supported")),
        }
    }
}

fn too_deep() -> String {
    format!("a type holds itself, or nests more than {MAX_NESTING} deep")
}
