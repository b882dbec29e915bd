use std::sync::Arc;

use crosswarp_ir::{Service, Space, Span};
use crosswarp_runtime::{Error, FaultKind, Memory, Settings, Site, ThreadMemory, limits};
use parking_lot::Mutex;

use crate::run;

const SITE: Site = Site { span: Span::NOWHERE, group: 0, thread: 0 };
const SHARED: u64 = Space::SHARED_WINDOW;

#[derive(Default)]
struct Thread {
    shared: Vec<u8>,
    private: Vec<u8>,
}

impl ThreadMemory for Thread {
    fn shared_byte(&self, address: u32) -> Option<u8> {
        self.shared.get(address as usize).copied()
    }

    fn private_byte(&self, address: u32) -> Option<u8> {
        self.private.get(address as usize).copied()
    }
}

fn fault_kind(outcome: Result<impl std::fmt::Debug, Error>) -> FaultKind {
    match outcome {
        Err(Error::Fault(fault)) => fault.kind,
        other => panic!("expected a fault, not {other:?}"),
    }
}

/// A size in bytes, and bits.
type Value = (usize, u64);

/// The string "text" is at [`SHARED`].
fn printf(format: &str, values: &[Value]) -> Result<String, Error> {
    let mut thread = Thread { shared: format!("text\0{format}\0").into(), private: Vec::new() };
    for &(size, bits) in values {
        thread.private.resize(thread.private.len().next_multiple_of(size), 0xee);
        thread.private.extend(&bits.to_le_bytes()[..size]);
    }
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&printed);
    let print = Arc::new(move |text: &[u8]| sink.lock().push_str(std::str::from_utf8(text).unwrap()));
    run(&Memory::new(), 1, &Settings { print, ..Settings::default() }, |context| {
        context.serve(SITE, Service::Print, &[SHARED + 5, Space::PRIVATE_WINDOW], &thread).map(drop)
    })?;
    Ok(printed.lock().clone())
}

#[test]
fn printf_follows_c_and_opencl() {
    let int = |number: i32| (4, number as u64);
    let double = |number: f64| (8, number.to_bits());
    let float = |number: f32| (4, number.to_bits().into());
    let cases: &[(&str, &[Value], &str)] = &[
        ("%d %+05i %u %#x %#o", &[int(-3), int(7), int(-1), int(255), int(8)], "-3 +0007 4294967295 0xff 010"),
        ("%hhd %hu %lld %zu", &[int(255), int(-1), (8, 1 << 63), (8, 5)], "-1 65535 -9223372036854775808 5"),
        ("%c %f %.0f", &[int(65), double(0.1), double(2.5)], "A 0.100000 2"),
        ("%10.3e|%-6g|%G", &[double(12345.678), double(1e5), double(1e-5)], " 1.235e+04|100000|1E-05"),
        (
            "%a %f %.20lf",
            &[double(1.5), double(f64::NEG_INFINITY), double(0.1)],
            "0x1.8p+0 -inf 0.10000000000000000555",
        ),
        ("%*d|%*.*f|", &[int(-3), int(1), int(6), int(1), double(2.0)], "1  |   2.0|"),
        ("%s|%6s|%-4.2s|%s", &[(8, SHARED), (8, SHARED), (8, SHARED), (8, 0)], "text|  text|te  |(null)"),
        ("%p %p", &[(8, 0xabc), (8, 0)], "0xabc (nil)"),
        ("%2.1v4hlf", &[float(1.0), float(2.0), float(3.0), float(4.5)], "1.0,2.0,3.0,4.5"),
        ("%#v2hhx %v3hd %d", &[(1, 0xfa), (1, 0xfb), (2, 1), (2, 0xffff), (2, 3), int(9)], "0xfa,0xfb 1,-1,3 9"),
        ("%v2hg %v2lg", &[(2, 0x3c00), (2, 0xc100), double(0.5), double(8.0)], "1,-2.5 0.5,8"),
        ("100%% %n %y %", &[], "100% %n %y %"),
    ];
    for &(format, values, expected) in cases {
        assert_eq!(printf(format, values).unwrap(), expected);
    }
    assert_eq!(printf("%f", &[double(f64::MAX)]).unwrap(), format!("{:.6}", f64::MAX));
}

#[test]
fn printf_faults_rather_than_reading_or_writing_too_much() {
    assert!(matches!(fault_kind(printf("%d", &[])), FaultKind::OutOfBounds { .. }));
    assert!(matches!(fault_kind(printf("%s", &[(8, 64)])), FaultKind::OutOfBounds { address: 64, .. }));
    assert!(matches!(fault_kind(printf("%99999999999d", &[(4, 0)])), FaultKind::Limit(_)));
}

#[test]
fn a_failed_assertion_says_what_and_where() {
    let thread = Thread { shared: b"i < n\0k.cu\0sum\0".into(), ..Thread::default() };
    let outcome = run(&Memory::new(), 1, &Settings::default(), |context| {
        context.serve(SITE, Service::AssertionFailed, &[SHARED, SHARED + 6, 42, SHARED + 11], &thread).map(drop)
    });
    assert_eq!(fault_kind(outcome).to_string(), "assertion `i < n` failed at k.cu:42, in `sum`");
}

#[test]
fn the_heap_is_bounded_reused_and_checked() {
    let outcome = run(&Memory::new(), 1, &Settings::default(), |context| {
        let serve = |service, arg| context.serve(SITE, service, &[arg], &Thread::default());
        let quarters = [(); 4].map(|()| serve(Service::Allocate, limits::HEAP_BYTES / 4).unwrap());
        assert!(quarters.iter().all(|&block| context.memory().find(block).is_some()));
        assert_eq!([1, u64::MAX].map(|bytes| serve(Service::Allocate, bytes)), [Ok(0); 2]);
        for block in [quarters[0], quarters[2], 0, quarters[1], quarters[3]] {
            serve(Service::Free, block)?;
        }
        assert_eq!(serve(Service::Allocate, limits::HEAP_BYTES), Ok(quarters[0]));
        serve(Service::Free, quarters[1]).map(drop)
    });
    assert!(matches!(fault_kind(outcome), FaultKind::BadFree { .. }));
}
