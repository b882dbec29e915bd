use crosswarp::{BufferOptions, Device, DeviceOptions, Kernel, Launch, Module};

const COUNT_UP: &str = "
    .version 7.0
    .target sm_70
    .address_size 64
    .entry count_up(.param .u64 counters, .param .u32 turns) {
        .reg .u32 %i, %x, %left;
        .reg .u64 %at;
        .reg .pred %more;
        ld.param.u64 %at, [counters];
        ld.param.u32 %left, [turns];
        mov.u32 %i, %tid.x;
        mad.wide.u32 %at, %i, 4, %at;
    again:
        ld.u32 %x, [%at];
        add.u32 %x, %x, %i;
        st.u32 [%at], %x;
        sub.u32 %left, %left, 1;
        setp.ne.u32 %more, %left, 0;
        @%more bra again;
        ret;
    }";

fn count_up() -> (Device, Kernel) {
    let options = DeviceOptions::default().without_cache().interpreting_small_launches();
    let device = Device::open_with("cpu", &options).unwrap();
    let kernel = device.load(&Module::from_text("count.ptx", COUNT_UP).unwrap()).unwrap().only_kernel().unwrap();
    (device, kernel)
}

#[test]
fn a_launch_that_outlasts_its_trial_leaves_no_trace_of_it() {
    let (device, kernel) = count_up();
    let counters = device.upload(&[7u32; 4]).unwrap();
    for turns in [3, 1_000_000, 5] {
        kernel.launch(Launch::new(1, 4), &[(&counters).into(), turns.into()]).unwrap();
    }
    assert_eq!(counters.to_vec::<u32>().unwrap(), [0, 1, 2, 3].map(|thread| 7 + thread * 1_000_008));
}

#[test]
#[allow(unsafe_code)]
fn adopted_memory_is_reached_and_bounded() {
    let (device, kernel) = count_up();
    let mut words = [1u32; 6];
    // SAFETY: `words` outlives the buffer, and is not used meanwhile.
    let adopt = |start: *mut u32| unsafe { device.adopt(start.cast(), 16, &BufferOptions::default()) };
    let start = words.as_mut_ptr();
    let middle = adopt(start.wrapping_add(1)).unwrap();
    assert!(adopt(start).is_err(), "it overlaps");
    for turns in [2, 1_000_000] {
        kernel.launch(Launch::new(1, 4), &[(&middle).into(), turns.into()]).unwrap();
    }
    drop(middle);
    assert_eq!(words, [1, 1, 1_000_003, 2_000_005, 3_000_007, 1]);

    let middle = adopt(words.as_mut_ptr().wrapping_add(1)).unwrap();
    assert!(kernel.launch(Launch::new(1, 5), &[(&middle).into(), 1.into()]).unwrap_err().fault().is_some());
}
