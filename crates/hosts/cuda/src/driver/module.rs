//! Modules and libraries. They differ only in that a module ends with its context.

use std::collections::HashMap;
use std::sync::Arc;

use crosswarp::Instance;

use super::context::Context;
use super::device::device;
use super::function::Function;
use super::image::{self, Ptx};
use super::link::{self, Options};
use super::status::{self, INVALID_HANDLE, INVALID_VALUE, NOT_FOUND};
use super::{guard, memory};
use crate::abi::{Error, Handle, In, Object, Out, Result, Text, entries};

/// What messages call an image that has no name.
const UNNAMED: &str = "module";
const LAZY_LOADING: u32 = 2;

pub struct Module {
    instance: Instance,
    functions: Vec<Handle<Function>>,
    by_name: HashMap<String, Handle<Function>>,
    /// The address and size of each.
    variables: HashMap<String, (u64, u64)>,
}

impl Object for Module {
    const INVALID: Error = INVALID_HANDLE;
}

impl Module {
    /// A library has the null handle for its context.
    fn load(read: &crosswarp::Module, context: Handle<Context>) -> Result<Handle<Self>> {
        let (handle, instance) = (Handle::fresh(), device()?.load(read).map_err(status::refusal)?);
        let mut module = Self { instance, functions: Vec::new(), by_name: HashMap::new(), variables: HashMap::new() };
        for kernel in module.instance.kernels() {
            let name = kernel.info().name().to_owned();
            let function = Handle::new(Function::new(kernel, handle));
            module.functions.push(function);
            module.by_name.insert(name, function);
        }
        for (name, buffer) in module.instance.variables() {
            let bytes = buffer.len();
            if !module.variables.contains_key(name) {
                module.variables.insert(name.to_owned(), (memory::add_variable(buffer, context)?, bytes));
            }
        }
        Ok(handle.bind(Arc::new(module), context))
    }

    pub fn load_plain(files: Vec<Ptx>, context: Handle<Context>) -> Result<Handle<Self>> {
        Self::load(&link::read(files).map_err(status::refusal)?, context)
    }

    pub fn function(&self, name: &str) -> Result<Handle<Function>> {
        self.by_name.get(name).copied().ok_or(NOT_FOUND)
    }

    /// Its address and size.
    pub fn variable(&self, name: &str) -> Result<(u64, u64)> {
        self.variables.get(name).copied().ok_or(NOT_FOUND)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.functions.iter().for_each(|function| _ = function.remove());
        self.variables.values().for_each(|&(address, _)| memory::forget(address));
    }
}

fn in_file(path: Text) -> Result<Vec<Ptx>> {
    let file = link::file(path)?;
    image::within(file.bytes(), file.name())
}

entries!(
    fn cuModuleLoad(out: Out<Handle<Module>>, path: Text) {
        let context = Context::current()?;
        out.make(|| Module::load_plain(in_file(path)?, context.handle))
    }

    #[also(cuModuleLoadFatBinary)]
    fn cuModuleLoadData(out: Out<Handle<Module>>, image: In<u8>) {
        let context = Context::current()?;
        out.make(|| Module::load_plain(image::at(image, UNNAMED)?, context.handle))
    }

    fn cuModuleLoadDataEx(out: Out<Handle<Module>>, image: In<u8>, count: u32, names: In<u32>, values: Out<usize>) {
        let (context, options) = (Context::current()?, Options::new(count, names, values)?);
        out.make(|| Module::load(&options.compile(image::at(image, UNNAMED)?)?, context.handle))
    }

    fn cuLibraryLoadData(out: Out<Handle<Module>>, image: In<u8>, names: In<u32>, values: Out<usize>, count: u32) {
        let options = Options::new(count, names, values)?;
        out.make(|| Module::load(&options.compile(image::at(image, UNNAMED)?)?, Handle::NULL))
    }

    fn cuLibraryLoadFromFile(out: Out<Handle<Module>>, path: Text, names: In<u32>, values: Out<usize>, count: u32) {
        let options = Options::new(count, names, values)?;
        out.make(|| Module::load(&options.compile(in_file(path)?)?, Handle::NULL))
    }

    /// Launches that have not ended keep what they need.
    #[also(cuLibraryUnload)]
    fn cuModuleUnload(module: Handle<Module>) {
        module.remove().map(drop)
    }

    fn cuLibraryGetModule(out: Out<Handle<Module>>, library: Handle<Module>) {
        library.get()?;
        out.put(library)
    }

    #[also(cuLibraryGetKernel)]
    fn cuModuleGetFunction(out: Out<Handle<Function>>, module: Handle<Module>, name: Text) {
        out.put(module.get()?.function(&name.get()?)?)
    }

    #[also(cuLibraryGetKernelCount)]
    fn cuModuleGetFunctionCount(count: Out<u32>, module: Handle<Module>) {
        count.put(module.get()?.functions.len() as u32)
    }

    #[also(cuLibraryEnumerateKernels)]
    fn cuModuleEnumerateFunctions(out: Out<Handle<Function>>, room: u32, module: Handle<Module>) {
        out.put_all(module.get()?.functions.iter().copied().take(room as usize))
    }

    #[also(cuLibraryGetGlobal, cuLibraryGetManaged)]
    fn cuModuleGetGlobal_v2(address: Out<u64>, bytes: Out<u64>, module: Handle<Module>, name: Text) {
        INVALID_VALUE.unless(!address.is_null() || !bytes.is_null())?;
        let found = module.get()?.variable(&name.get()?)?;
        address.offer(found.0);
        bytes.offer(found.1);
        Ok(())
    }

    fn cuModuleGetLoadingMode(mode: Out<u32>) {
        mode.put(LAZY_LOADING)
    }
);
