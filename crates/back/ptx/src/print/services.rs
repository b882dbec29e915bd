//! Services and traps: calls to the driver's functions, or requests to the host.

use crosswarp_ir::{InstData, Service, Type};
use itertools::Itertools;

use super::{Linkage, Printer, SHARED_BASE};
use crate::{Request, mailbox};

/// What no kernel or variable may be called.
pub const RESERVED: &[&str] = &[
    "WARP_SZ",
    "generic",
    "vprintf",
    "__assertfail",
    "malloc",
    "free",
    "cudaGetParameterBuffer",
    "cudaLaunchDevice",
    "cudaDeviceSynchronize",
];

/// `cudaStreamTailLaunch`.
const TAIL_STREAM: u64 = 3;

/// What a parameter of a driver's function is given.
#[derive(Clone, Copy)]
enum Source {
    /// The service's argument with this index.
    Argument(usize),
    /// The three from this index on.
    Dim3(usize),
    Number(u64),
}

fn driver_function(service: Service) -> Option<(&'static str, &'static [Source])> {
    use Source::*;
    Some(match service {
        Service::Print => ("vprintf", &[Argument(0), Argument(1)]),
        Service::AssertionFailed => ("__assertfail", &[Argument(0), Argument(1), Argument(2), Argument(3), Number(1)]),
        Service::Allocate => ("malloc", &[Argument(0)]),
        Service::Free => ("free", &[Argument(0)]),
        Service::ArgumentBuffer => ("cudaGetParameterBuffer", &[Number(64), Argument(0)]),
        Service::Launch => ("cudaLaunchDevice", &[Argument(0), Argument(1), Dim3(2), Dim3(5), Argument(8), Number(0)]),
        Service::TailLaunch => {
            ("cudaLaunchDevice", &[Argument(0), Argument(1), Dim3(2), Dim3(5), Argument(8), Number(TAIL_STREAM)])
        }
        Service::AwaitLaunches => ("cudaDeviceSynchronize", &[]),
        Service::Clock | Service::QueueCopy | Service::QueueFill | Service::ExchangeError | Service::IsArgument => {
            return None;
        }
    })
}

fn declare(service: Service, index: usize, source: Source) -> String {
    match source {
        Source::Argument(argument) => format!(".param .b{} $in{index}", service.signature().0[argument].bits()),
        Source::Dim3(_) => format!(".param .align 4 .b8 $in{index}[12]"),
        Source::Number(_) => format!(".param .b64 $in{index}"),
    }
}

/// The declaration of the driver's function for a service.
pub fn declaration(service: Service) -> Option<String> {
    let (name, sources) = driver_function(service)?;
    let result = service.signature().1.map(|ty| format!("(.param .b{} $out) ", ty.bits())).unwrap_or_default();
    let params = sources.iter().enumerate().map(|(index, &source)| declare(service, index, source)).join(", ");
    Some(format!(".extern .func {result}{name}({params});\n"))
}

impl Printer<'_> {
    pub(super) fn request(&self, inst: &InstData, request: Request) {
        let guard = self.guard(inst.args[0]);
        match (request, self.linkage) {
            (Request::Service(Service::Clock), _) => {
                emit!(self, "mov.u64 {}, %clock64", self.register(inst.results[0]))
            }
            (_, Linkage::Host) => self.ask_host(inst, request, &guard),
            (Request::Trap(trap), _) => self.line(&format!("\t{guard}trap; // {trap}")),
            (Request::Service(service), _) => self.call_driver(inst, service, &guard),
        }
    }

    fn ask_host(&self, inst: &InstData, request: Request, guard: &str) {
        let number = self.out.borrow().requests.len();
        self.out.borrow_mut().requests.push((request, inst.span));
        let given = inst.args[1..].iter().map(|&arg| self.resized(arg, Type::I64));
        let args = given.pad_using(mailbox::MAX_ARGUMENTS, |_| "0".to_owned()).join(", ");
        let answer = self.registers.fresh(Type::I64);
        emit!(self, "{guard}call ({answer}), {}, ({number}, {SHARED_BASE}, {args})", mailbox::ROUTINE);
        if let Some(&result) = inst.results.first() {
            emit!(self, "cvt.u{}.u64 {}, {answer}", self.ty(result).bits(), self.register(result));
        }
    }

    fn call_driver(&self, inst: &InstData, service: Service, guard: &str) {
        let Some((name, sources)) = driver_function(service) else { return };
        // Both kinds of launch call one function, which may be declared only once.
        self.out.borrow_mut().services.push(if service.is_launch() { Service::Launch } else { service });
        let args = inst.args[1..].iter().map(|&arg| (self.ty(arg).bits(), self.register(arg))).collect_vec();
        self.line("\t{");
        for (index, &source) in sources.iter().enumerate() {
            emit!(self, "{}", declare(service, index, source));
            let words = match source {
                Source::Argument(argument) => &args[argument..=argument],
                Source::Dim3(first) => &args[first..first + 3],
                Source::Number(number) => &[(64, number.to_string())],
            };
            for ((bits, word), offset) in words.iter().zip((0..).step_by(4)) {
                emit!(self, "st.param.b{bits} [$in{index}+{offset}], {word}");
            }
        }
        let params = (0..sources.len()).map(|index| format!("$in{index}")).join(", ");
        match inst.results.first().map(|&result| (self.ty(result).bits(), self.register(result))) {
            Some((bits, d)) => {
                emit!(self, ".param .b{bits} $out");
                emit!(self, "{guard}call ($out), {name}, ({params})");
                emit!(self, "ld.param.b{bits} {d}, [$out]");
            }
            None => emit!(self, "{guard}call {name}, ({params})"),
        }
        self.line("\t}");
    }
}
