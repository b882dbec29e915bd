//! What only the library offers: handles, threads, typed errors and cancelling.

#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod call_graphs;
mod check;
mod float_mode;
mod inlined;
mod llvm;
mod objects;
mod opencl;
mod small_launches;

use std::sync::mpsc;

use crosswarp::{
    Arg, BufferOptions, Control, Device, DeviceOptions, ErrorKind, FaultKind, Instance, Launch, Module, Place,
    RunOptions,
};

const KERNELS: &str = r#"
global @count size 4 align 4
constant @line size 2 align 1 = "!"

kernel @put(to: pointer, value: bytes size 4 align 4) {
    word = load.global.i32 value
    store.global.i32 to, word
    count = address @count
    old = atomic.add.global.i32.relaxed count, 1
    return
}

kernel @spin() {
    line = address @line
    n = service.print line, 0
    jump again
again:
    jump again
}
"#;

fn instances() -> impl Iterator<Item = Instance> {
    let module = Module::from_text("kernels.cwir", KERNELS).unwrap();
    let options = DeviceOptions::default().without_cache();
    ["cpu", "interp"].into_iter().map(move |name| Device::open_with(name, &options).unwrap().load(&module).unwrap())
}

#[test]
fn threads_launch_one_kernel_with_their_own_arguments() {
    for instance in instances() {
        let put = instance.kernel("put").unwrap();
        let launches = |first: u32| {
            let result = instance.device().allocate(4).unwrap();
            for value in first..first + 200 {
                put.launch(Launch::new(1, 1), &[(&result).into(), Arg::Bytes(&value.to_le_bytes())]).unwrap();
                assert_eq!(result.to_vec::<u32>().unwrap(), [value]);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || launches(thread * 1000)))));
        assert_eq!(instance.variable("count").unwrap().to_vec::<u32>().unwrap(), [800]);
    }
}

#[test]
fn handles_keep_alive_what_they_need() {
    for instance in instances() {
        let (count, result) = (instance.variable("count").unwrap(), instance.device().allocate(4).unwrap());
        let call = instance.kernel("put").unwrap().bind(Launch::new(3, 2), &[(&result).into(), 7.into()]).unwrap();
        drop((instance, result));
        call.run().unwrap();
        drop(call);
        assert_eq!(count.to_vec::<u32>().unwrap(), [6]);
    }
}

#[test]
fn errors_tell_a_fault_from_a_wrong_call() {
    for instance in instances() {
        let (device, put) = (instance.device(), instance.kernel("put").unwrap());
        let failure = |launch, to| put.launch(launch, &[to, 1.into()]).unwrap_err();
        let foreign = Device::open("interp").unwrap().allocate(4).unwrap();
        let fixed = device.allocate_with(4, &BufferOptions::named("fixed").read_only(true)).unwrap();

        assert_eq!(failure(Launch::new(1, 1), (&foreign).into()).kind(), ErrorKind::Argument(0));
        assert_eq!(failure(Launch::new(1, 2048), (&fixed).into()).kind(), ErrorKind::Launch);
        assert_eq!(instance.kernel("get").unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(fixed.write(1, &[0u32]).unwrap_err().kind(), ErrorKind::Invalid);
        assert_eq!(fixed.to_vec::<u64>().unwrap_err().kind(), ErrorKind::Invalid);
        assert_eq!(device.allocate(u64::MAX).unwrap_err().kind(), ErrorKind::OutOfMemory);

        let error = failure(Launch::new(1, 1), (&fixed).into());
        let fault = error.fault().unwrap();
        assert_eq!(fault.kind, FaultKind::ReadOnly { address: fixed.address() });
        assert_eq!(fault.place, Some(Place::Buffer { name: "fixed".to_owned(), size: 4, offset: 0 }));
    }
}

#[test]
fn another_thread_watches_and_cancels_a_launch() {
    for instance in instances() {
        let call = instance.kernel("spin").unwrap().bind(Launch::new(5, 1), &[]).unwrap();
        let (control, (sender, printed)) = (Control::new(), mpsc::channel());
        let options =
            RunOptions::default().with_control(&control).with_print(move |text| drop(sender.send(text.to_vec())));
        let running = std::thread::spawn(move || call.run_with(&options));
        assert_eq!(printed.recv().unwrap(), b"!");
        assert_eq!(control.progress().groups, 5);
        control.cancel();
        assert_eq!(running.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);

        let result = instance.device().allocate(4).unwrap();
        instance.kernel("put").unwrap().launch(Launch::new(1, 1), &[(&result).into(), 9.into()]).unwrap();
        assert_eq!(result.to_vec::<u32>().unwrap(), [9]);
    }
}

#[test]
fn an_internal_error_keeps_its_kind_when_it_is_passed_on_as_a_refusal() {
    let bug = crosswarp::ir::catch_bug::<()>("kernel `k`", || crosswarp::ir::bug!("lost")).unwrap_err();
    assert_eq!(crosswarp::Error::new(ErrorKind::Unsupported, bug).kind(), ErrorKind::Internal);
}
