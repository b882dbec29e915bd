//! Building, compiling and linking programs.

use std::ffi::c_char;
use std::hash::BuildHasher;
use std::sync::Arc;

use crosswarp::{Error, ErrorKind, Object, ReadOptions, Source};
use crosswarp_api as api;
use opencl_sys::*;

use crate::arguments::{Callback, FromC, counted, from_c};
use crate::context::Context;
use crate::device::Device;
use crate::object::{Handle, Ref};
use crate::program::{Binary, Executable, Origin, Program, State};
use crate::{Result, options, require};

/// A step's errors: for wrong options, and for anything else.
struct Codes(cl_int, cl_int);

pub fn build(
    program: Ref<Program>,
    _: Vec<Ref<Device>>,
    options: Option<String>,
    callback: Option<Callback<Handle>>,
) -> Result {
    require(!matches!(program.origin, Origin::Link), CL_INVALID_OPERATION)?;
    run_step(&program, options, callback, &Codes(CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE), |options| {
        let object = match &program.origin {
            Origin::Binary(binary) => Arc::clone(&binary.object),
            _ => Arc::new(compile_source(&program, &[], options)?),
        };
        Ok(Binary { kind: CL_PROGRAM_BINARY_TYPE_EXECUTABLE, object })
    })
}

/// Programs that others can include, with their names.
pub struct Headers(Vec<(Ref<Program>, String)>);

from_c!((count, programs, names): (cl_uint, *const cl_program, *mut *const c_char) => Headers {
    let names = counted(count, names)?.iter().map(|&name| Option::<String>::from_c(name)?.ok_or(CL_INVALID_VALUE));
    let programs: Vec<Ref<Program>> = FromC::from_c((count, programs))?;
    Ok(Self(programs.into_iter().zip(names.collect::<Result<Vec<_>>>()?).collect()))
});

pub fn compile(
    program: Ref<Program>,
    _: Vec<Ref<Device>>,
    options: Option<String>,
    Headers(headers): Headers,
    callback: Option<Callback<Handle>>,
) -> Result {
    let mut inputs = headers.iter().map(|(header, _)| header).chain([&program]);
    require(inputs.all(|input| input.source().is_some()), CL_INVALID_OPERATION)?;
    run_step(&program, options, callback, &Codes(CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE), |options| {
        let object = Arc::new(compile_source(&program, &headers, options)?);
        Ok(Binary { kind: CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, object })
    })
}

pub fn link(
    context: Ref<Context>,
    _: Vec<Ref<Device>>,
    options: Option<String>,
    inputs: Vec<Ref<Program>>,
    callback: Option<Callback<Handle>>,
) -> Result<(Ref<Program>, Result)> {
    let makes_library = makes_library(options.as_deref().unwrap_or_default())?;
    let mut objects = inputs.iter().map(|input| {
        let binary = input.state.lock().binary.clone().filter(|it| it.kind != CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        binary.map(|binary| binary.object).ok_or(CL_INVALID_OPERATION)
    });
    let mut object = objects.next().ok_or(CL_INVALID_VALUE)??;
    for other in objects {
        Arc::make_mut(&mut object).append(&*other?);
    }
    let program = Program::new(context, Origin::Link);
    let step = |_: &str| match makes_library {
        true => object.link().map(|_| Binary { kind: CL_PROGRAM_BINARY_TYPE_LIBRARY, object }),
        false => Ok(Binary { kind: CL_PROGRAM_BINARY_TYPE_EXECUTABLE, object }),
    };
    let outcome =
        run_step(&program, options, callback, &Codes(CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE), step);
    Ok((program, outcome))
}

/// The linker's other options only allow less accuracy, which we do not use.
fn makes_library(options: &str) -> Result<bool> {
    let makes_library = options.split_whitespace().any(|option| option == "-create-library");
    let is_valid = |option: &str| match option {
        "-create-library" | "-enable-link-options" => makes_library,
        _ => option == "-g" || option.starts_with("-cl-"),
    };
    require(options.split_whitespace().all(is_valid), CL_INVALID_LINKER_OPTIONS)?;
    Ok(makes_library)
}

/// Links the binary that a step gives if it is executable, records in the program how that went, and calls back.
fn run_step(
    program: &Ref<Program>,
    options: Option<String>,
    callback: Option<Callback<Handle>>,
    codes: &Codes,
    step: impl FnOnce(&str) -> crosswarp::Result<Binary>,
) -> Result {
    let mut state = program.state.lock();
    let has_kernels = state.executable.as_ref().is_some_and(|executable| Arc::strong_count(executable) > 1);
    require(state.status != CL_BUILD_IN_PROGRESS && !has_kernels, CL_INVALID_OPERATION)?;
    (state.status, state.executable) = (CL_BUILD_IN_PROGRESS, None);
    drop(state);

    let options = options.unwrap_or_default();
    let link = |binary: Binary| match binary.kind {
        CL_PROGRAM_BINARY_TYPE_EXECUTABLE => Ok((Some(Executable::link(&program.context, &binary.object)?), binary)),
        _ => Ok((None, binary)),
    };
    let (state, outcome) = match step(&options).and_then(link) {
        Ok((executable, binary)) => {
            let (log, executable) = (binary.object.warnings().to_owned(), executable.map(Arc::new));
            (State { status: CL_BUILD_SUCCESS, options, log, binary: Some(binary), executable }, Ok(()))
        }
        Err(error) => {
            let state =
                State { status: CL_BUILD_ERROR, options, log: error.to_string(), binary: None, executable: None };
            (state, Err(code_of(&error, codes)))
        }
    };
    *program.state.lock() = state;
    if let Some(callback) = callback {
        callback(program.handle());
    }
    outcome
}

/// The user hears of what is no mistake of the program's, since few programs show their logs.
fn code_of(error: &Error, &Codes(wrong_options, failure): &Codes) -> cl_int {
    if !matches!(error.kind(), ErrorKind::Module | ErrorKind::Invalid) {
        api::report(error);
        api::refused_code();
    }
    match error.kind() {
        ErrorKind::Invalid => wrong_options,
        ErrorKind::Unavailable => CL_COMPILER_NOT_AVAILABLE,
        _ => failure,
    }
}

fn compile_source(program: &Program, headers: &[(Ref<Program>, String)], options: &str) -> crosswarp::Result<Object> {
    let options = options::split(options).ok_or_else(|| Error::invalid("a quotation in the options does not end"))?;
    let text = program.source().unwrap_or_default();
    // The same source gets the same name in every run, so that it is found in the cache.
    let name = format!("program-{:06x}.cl", rustc_hash::FxBuildHasher.hash_one(text) >> 40);
    let headers = headers.iter().map(|(header, name)| Source::new(name, header.source().unwrap_or_default()));
    let headers = headers.collect::<crosswarp::Result<Vec<_>>>()?;
    Object::compile(&Source::new(name, text)?, &headers, &ReadOptions::default().with_compiler_options(options))
}
