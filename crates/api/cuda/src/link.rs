//! Turning PTX into a module, with the options and logs of the driver's compiler and linker.

use std::sync::Arc;
use std::time::Instant;

use crosswarp::Source;
use crosswarp_front_fatbin::Ptx;
use parking_lot::Mutex;

use crate::call::guard;
use crate::code::Code;
use crate::image;
use crosswarp_api::abi::{Error, Handle, In, Object, Out, Result, Text};
use crosswarp_api::entries;
use crosswarp_api::status::{self, FILE_NOT_FOUND, INVALID_HANDLE, INVALID_VALUE, NOT_SUPPORTED};

const WALL_TIME: u32 = 2;
const INFO_LOG: u32 = 3;
const ERROR_LOG: u32 = 5;
const GLOBAL_SYMBOL_NAMES: u32 = 17;
const LAST_OPTION: u32 = 35;
const NVVM_INPUT: u32 = 5;

/// The `CUjit_option`s of a call. Those that only steer optimisation or name a target change nothing here.
pub struct Options {
    names: Vec<u32>,
    values: Out<usize>,
    /// The size of each log, which its option then gives up for the length of the text.
    room: [usize; 2],
}

impl Options {
    pub fn new(count: u32, names: In<u32>, values: Out<usize>) -> Result<Self> {
        let names = names.all(count as usize)?;
        INVALID_VALUE.unless(names.iter().all(|&name| name <= LAST_OPTION) && (count == 0 || !values.is_null()))?;
        if names.contains(&GLOBAL_SYMBOL_NAMES) {
            return Err(NOT_SUPPORTED.lacking("binding a module's symbols to the host's addresses"));
        }
        let options = Self { names, values, room: [0; 2] };
        let room =
            |log| options.value(log + 1).and_then(|it| it.cast::<u32>().as_input().get().ok()).unwrap_or(0) as usize;
        Ok(Self { room: [INFO_LOG, ERROR_LOG].map(room), ..options })
    }

    fn value(&self, name: u32) -> Option<Out<usize>> {
        self.names.iter().position(|&it| it == name).map(|index| self.values.at(index))
    }

    /// Links the `files` of an image, and fills in the logs, even if the image was refused.
    pub fn compile(&self, files: Result<Vec<Ptx>>) -> Result<Arc<Code>> {
        let start = Instant::now();
        let outcome = Code::read(self.log_refusal(files)?);
        self.log(&outcome.as_ref().err().map(ToString::to_string).unwrap_or_default());
        self.value(WALL_TIME).into_iter().for_each(|time| time.cast().offer(start.elapsed().as_secs_f32() * 1e3));
        outcome.map_err(status::refusal)
    }

    fn log_refusal(&self, files: Result<Vec<Ptx>>) -> Result<Vec<Ptx>> {
        files.inspect_err(|_| self.log("the image holds no PTX that can be read"))
    }

    fn log(&self, errors: &str) {
        for ((log, text), room) in [(INFO_LOG, ""), (ERROR_LOG, errors)].into_iter().zip(self.room) {
            let buffer = self.value(log).and_then(|value| value.cast::<Out<u8>>().as_input().get().ok());
            let length = buffer.and_then(|buffer| buffer.put_text(text, room).ok());
            length.zip(self.value(log + 1)).into_iter().for_each(|(length, size)| size.offer(length));
        }
    }
}

/// The contents of a file, and its name for messages.
pub fn file(path: Text) -> Result<Source> {
    Source::file(path.path()?).or(Err(FILE_NOT_FOUND))
}

pub struct Linker {
    options: Options,
    files: Mutex<Vec<Ptx>>,
    /// The program reads it until the linker is destroyed.
    image: Mutex<Vec<u8>>,
}

impl Object for Linker {
    const INVALID: Error = INVALID_HANDLE;
}

impl Linker {
    fn add(&self, kind: u32, image: &[u8], name: &str) -> Result {
        INVALID_VALUE.unless(kind <= NVVM_INPUT)?;
        if kind == NVVM_INPUT {
            return Err(NOT_SUPPORTED.lacking("linking NVVM's link-time IR, in place of PTX,"));
        }
        // Crosswarp supplies the device runtime itself.
        if !name.ends_with("cudadevrt.a") {
            let files = self.options.log_refusal(image::within(image, name))?;
            self.files.lock().extend(files);
        }
        Ok(())
    }
}

entries!(
    #[also(cuLinkCreate)]
    fn cuLinkCreate_v2(count: u32, names: In<u32>, values: Out<usize>, out: Out<Handle<Linker>>) {
        let options = Options::new(count, names, values)?;
        out.make(|| Ok(Handle::new(Linker { options, files: Mutex::default(), image: Mutex::default() })))
    }

    #[also(cuLinkAddData)]
    fn cuLinkAddData_v2(linker: Handle<Linker>, kind: u32, image: In<u8>, size: usize, name: Text) {
        linker.get()?.add(kind, image.bytes(size)?, &name.get().unwrap_or_else(|_| "input".to_owned()))
    }

    #[also(cuLinkAddFile)]
    fn cuLinkAddFile_v2(linker: Handle<Linker>, kind: u32, path: Text) {
        let file = file(path)?;
        linker.get()?.add(kind, file.bytes(), file.name())
    }

    fn cuLinkComplete(linker: Handle<Linker>, out: Out<*const u8>, size: Out<usize>) {
        let linker = linker.get()?;
        let (files, mut image) = (linker.files.lock(), linker.image.lock());
        linker.options.compile(Ok(files.clone()))?;
        *image = image::linked(&files);
        size.offer(image.len());
        out.put(image.as_ptr())
    }

    fn cuLinkDestroy(linker: Handle<Linker>) {
        linker.remove().map(drop)
    }
);
