//! A fault in code that its compiler inlined names the calls that led there.

use crosswarp::{Device, Launch, Module};

const PTX: &str = r#".version 8.0
.target sm_80
.address_size 64
.entry k() {
    .loc 1 30 1
    .loc 1 20 1, function_name middle, inlined_at 1 30 1
    .loc 1 10 1, function_name inner, inlined_at 1 20 1
    trap;
}
.file 1 "k.cu""#;

const LLVM: &str = r#"target triple = "nvptx64-nvidia-cuda"
declare void @llvm.trap()
define ptx_kernel void @k() {
    call void @llvm.trap(), !dbg !2
    ret void
}
!0 = !DIFile(filename: "k.cu", directory: "")
!1 = distinct !DISubprogram(name: "k", file: !0, line: 1)
!2 = !DILocation(line: 10, scope: !1, inlinedAt: !3)
!3 = distinct !DILocation(line: 20, scope: !1, inlinedAt: !4)
!4 = distinct !DILocation(line: 30, scope: !1)"#;

fn fault(name: &str, text: &str) -> String {
    let instance = Device::open("interp").unwrap().load(&Module::from_text(name, text).unwrap()).unwrap();
    instance.kernel("k").unwrap().launch(Launch::new(1, 1), &[]).unwrap_err().to_string()
}

#[test]
fn the_callers_are_listed_from_the_innermost() {
    for message in [fault("k.ptx", PTX), fault("k.ll", LLVM)] {
        let places = ["k.cu:10", "called from k.cu:20", "called from k.cu:30"].map(|place| message.find(place));
        assert!(places[0].is_some() && places.is_sorted(), "{message}");
    }
}

#[test]
fn a_circular_chain_is_cut_short() {
    let message = fault("k.ll", &LLVM.replace("line: 30, scope: !1", "line: 30, scope: !1, inlinedAt: !3"));
    assert!(message.contains("called from k.cu:30"), "{message}");
}
