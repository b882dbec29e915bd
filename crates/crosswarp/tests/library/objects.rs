//! Compiling OpenCL C in parts.

use crosswarp::{Device, ErrorKind, Launch, Object, ReadOptions, Result, Source};

fn compile(name: &str, text: &str, headers: &[(&str, &str)]) -> Result<Object> {
    let headers: Vec<_> = headers.iter().map(|&(name, text)| Source::new(name, text).unwrap()).collect();
    Object::compile(&Source::new(name, text)?, &headers, &ReadOptions::default().without_cache())
}

/// Both parts have a `struct S`, a `table` and an `own` of their own, and number their metadata from 0.
#[test]
fn parts_share_only_what_they_export() {
    let first = "#include \"sub/shared.h\"
        struct S { int a; };
        static constant struct S table[] = {{1}, {2}};
        static int own(int i) { return table[i].a; }
        kernel void k(global int *out) { out[0] = own(1); out[1] = other(1); out[2] = exported; }";
    let second = "struct S { char pad; long a; };
        static constant struct S table[] = {{0, 10}, {0, 20}};
        static int own(int i) { return table[i].a; }
        constant int exported = 300;
        int other(int i) { return own(i); }
        kernel void faults(global int *out) { out[4] = 0; }";
    let headers =
        [("sub/shared.h", "#include \"more.h\"\nint other(int);"), ("sub/more.h", "extern constant int exported;")];
    let mut object = compile("first.cl", first, &headers).unwrap();
    let obstacle = object.link().unwrap().0.kernel("k").unwrap().obstacles().next().unwrap();
    assert!(obstacle.message.contains("`other` is not defined"), "{obstacle}");

    object.append(&compile("second.cl", second, &[]).unwrap());
    let (module, signatures) = Object::from_bytes(&object.to_bytes()).unwrap().link().unwrap();
    assert_eq!(signatures.iter().map(|it| &it.name).collect::<Vec<_>>(), ["k", "faults"]);
    let device = Device::open("interp").unwrap();
    let (instance, out) = (device.load(&module).unwrap(), device.allocate(12).unwrap());
    let launch = |name| instance.kernel(name).unwrap().launch(Launch::new(1, 1), &[(&out).into()]);
    launch("k").unwrap();
    assert_eq!(out.to_vec::<i32>().unwrap(), [2, 20, 300]);
    let fault = launch("faults").unwrap_err().to_string();
    assert!(fault.contains("second.cl:6") && fault.contains("out[4] = 0"), "{fault}");
}

#[test]
fn a_second_definition_is_refused() {
    let mut object = compile("one.cl", "int f() { return 1; }", &[]).unwrap();
    object.append(&object.clone());
    assert_eq!(object.link().unwrap_err().message(), "`f` is defined in two modules");
}

#[test]
fn a_header_cannot_name_a_place_outside() {
    for name in ["../escape.h", "/escape.h"] {
        assert_eq!(compile("one.cl", "", &[(name, "")]).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn a_damaged_object_is_refused() {
    let mut bytes = compile("one.cl", "int f() { return 4321; }", &[]).unwrap().to_bytes();
    let constant = bytes.windows(4).position(|word| word == b"4321").unwrap();
    bytes[constant] ^= 1;
    assert!(Object::from_bytes(&bytes).unwrap_err().message().contains("damaged"));
}
