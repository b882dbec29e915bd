//! Making a job's buffers, with their first contents.

use std::collections::BTreeMap;

use crosswarp::ir::{Rounding, Type, eval};
use crosswarp::{Device, Error, Number, Result, Scalar, ScalarType};
use toml::Spanned;

use crate::array::{DeviceArray, HostArray, Layout};
use crate::spec::{BufferSpec, Name, NumberSpec, RandomSpec};
use crate::{Job, npy};

pub type Buffers<'a> = BTreeMap<&'a str, DeviceArray>;

enum Contents {
    Zeros,
    Bytes(Vec<u8>),
    Fill(Scalar),
    Random(RandomSpec),
}

impl Job {
    pub(crate) fn make_buffers(&self, device: &Device) -> Result<Buffers<'_>> {
        let mut buffers = Buffers::new();
        for (name, spec) in &self.spec.buffers {
            let (layout, contents) = self.describe(name, spec)?;
            let made = make(device, name.get_ref(), spec, layout, contents).map_err(self.blame(name.span()))?;
            buffers.insert(name.get_ref(), made);
        }
        for (table, spec) in &self.spec.buffers {
            let Some(names) = &spec.pointers else { continue };
            let address = |name: &Name| Ok(self.lookup(&buffers, name.get_ref(), name.span())?.buffer.address());
            let addresses = names.iter().map(address).collect::<Result<Vec<u64>>>()?;
            self.lookup(&buffers, table.get_ref(), table.span())?.buffer.write(0, &addresses)?;
        }
        Ok(buffers)
    }

    pub(crate) fn read_array(&self, file: &Name) -> Result<HostArray> {
        npy::read(&self.resolve(file.get_ref())).map_err(self.blame(file.span()))
    }

    pub(crate) fn encode(&self, ty: ScalarType, values: &[Spanned<NumberSpec>]) -> Result<HostArray> {
        let mut bytes = Vec::with_capacity(values.len() * ty.bytes());
        for value in values {
            bytes.extend_from_slice(self.scalar(ty, value)?.as_bytes());
        }
        Ok(HostArray { layout: list(ty, values.len())?, bytes })
    }

    fn scalar(&self, ty: ScalarType, number: &Spanned<NumberSpec>) -> Result<Scalar> {
        Scalar::new(ty, number.get_ref().0).map_err(self.blame(number.span()))
    }

    fn describe(&self, name: &Name, spec: &BufferSpec) -> Result<(Layout, Contents)> {
        let missing = |key: &str| self.invalid(name, format!("buffer `{name}` needs a `{key}`"));
        let stated_type = spec.ty.as_ref().map(|ty| ty.get_ref().0);
        let ty = || stated_type.ok_or_else(|| missing("type"));
        let layout = |ty: ScalarType, shape: Option<&[u64]>| {
            let stated = spec.shape.as_ref().map(|shape| shape.get_ref().as_slice());
            let shape = stated.or(shape).ok_or_else(|| missing("shape"))?;
            Layout::new(ty, shape.to_vec()).map_err(|why| self.invalid(name, why))
        };
        // Where the contents have a type and shape of their own, the job may repeat the one and change the other.
        let restated = |own: Layout| {
            let stated = layout(stated_type.unwrap_or(own.ty()), Some(own.shape()))?;
            match stated.holds_the_same_as(&own) {
                true => Ok(stated),
                false => Err(self.invalid(name, format!("buffer `{name}` is {stated}, but its contents are {own}"))),
            }
        };
        let given = |array: HostArray| Ok((restated(array.layout)?, Contents::Bytes(array.bytes)));

        match (&spec.file, &spec.values, &spec.pointers, &spec.fill, &spec.random) {
            (None, None, None, None, None) => Ok((layout(ty()?, None)?, Contents::Zeros)),
            (Some(file), None, None, None, None) => given(self.read_array(file)?),
            (None, Some(values), None, None, None) => given(self.encode(ty()?, values)?),
            (None, None, Some(names), None, None) => {
                Ok((restated(list(ScalarType::U64, names.len())?)?, Contents::Zeros))
            }
            (None, None, None, Some(fill), None) => {
                Ok((layout(ty()?, None)?, Contents::Fill(self.scalar(ty()?, fill)?)))
            }
            (None, None, None, None, Some(random)) => {
                check_range(ty()?, random.get_ref()).map_err(self.blame(random.span()))?;
                Ok((layout(ty()?, None)?, Contents::Random(*random.get_ref())))
            }
            _ => {
                let keys = "`file`, `values`, `pointers`, `fill` and `random`";
                Err(self.invalid(name, format!("buffer `{name}` may have only one of {keys}")))
            }
        }
    }
}

fn list(ty: ScalarType, length: usize) -> Result<Layout> {
    Layout::new(ty, vec![length as u64]).map_err(Error::invalid)
}

fn make(device: &Device, name: &str, spec: &BufferSpec, layout: Layout, contents: Contents) -> Result<DeviceArray> {
    let options = crosswarp::BufferOptions::named(name).across_4gib(spec.across_4gib);
    let array = DeviceArray { buffer: device.allocate_with(layout.bytes(), &options)?, layout };
    let ty = array.layout.ty();
    match contents {
        Contents::Zeros => {}
        Contents::Bytes(bytes) => array.buffer.write(0, &bytes)?,
        Contents::Fill(value) => array.write_chunks(|_, chunk| store(ty, chunk, |_| value.bits()))?,
        Contents::Random(random) => array.write_chunks(|offset, chunk| {
            let (first, low) = (offset / ty.bytes() as u64, random.low.0.to_f64());
            let width = random.high.0.to_f64() - low;
            store(ty, chunk, |index| round(ty, low + width * uniform(random.seed, first + index)));
        })?,
    }
    Ok(array)
}

/// Fills `bytes` with elements, given the bits of each.
fn store(ty: ScalarType, bytes: &mut [u8], bits: impl Fn(u64) -> u64) {
    fn of_width<const N: usize>(bytes: &mut [u8], bits: impl Fn(u64) -> u64) {
        for (index, element) in bytes.as_chunks_mut::<N>().0.iter_mut().enumerate() {
            element.copy_from_slice(&bits(index as u64).to_le_bytes()[..N]);
        }
    }
    match ty.bytes() {
        1 => of_width::<1>(bytes, bits),
        2 => of_width::<2>(bytes, bits),
        4 => of_width::<4>(bytes, bits),
        _ => of_width::<8>(bytes, bits),
    }
}

/// Output `index` of SplitMix64 (Steele, Lea and Flood, 2014), as a number from 0 to below 1.
fn uniform(seed: u64, index: u64) -> f64 {
    let z = seed.wrapping_add((index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((z ^ (z >> 31)) >> 11) as f64 / (1u64 << 53) as f64
}

/// The bits of the nearest float, or of the integer below.
fn round(ty: ScalarType, value: f64) -> u64 {
    match ty {
        ScalarType::F64 => value.to_bits(),
        ScalarType::F32 => (value as f32).to_bits().into(),
        ScalarType::F16 => eval::from_f64(Type::F16, Rounding::Nearest, value),
        ScalarType::U64 => value as u64,
        _ => value.floor() as i64 as u64,
    }
}

/// Refuses bounds between which some value does not fit `ty`.
fn check_range(ty: ScalarType, random: &RandomSpec) -> Result<()> {
    let (low, high) = (random.low.0.to_f64(), random.high.0.to_f64());
    let fits = match ty.range() {
        Some(range) => {
            low >= *range.start() as f64 && low < (range.end() + 1) as f64 && high <= (range.end() + 1) as f64
        }
        None => [low, high].iter().all(|&bound| Scalar::new(ty, Number::Float(bound)).is_ok()),
    };
    match fits && low <= high && (high - low).is_finite() {
        true => Ok(()),
        false => Err(Error::invalid(format!("from {} to {} is not a range of {ty}", random.low.0, random.high.0))),
    }
}
