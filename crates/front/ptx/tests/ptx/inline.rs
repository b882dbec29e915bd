use crosswarp_front_ptx::{InlineAssembly, Preamble};
use crosswarp_ir::AsmOperand::{Immediate, In, InOut, Out};
use crosswarp_ir::{AsmOperand, Builder, Function, Module, Op, Type, Value, ssa, verify};
use crosswarp_math::Library;

type Emit<'a> = dyn FnMut(&str, &[AsmOperand]) -> Result<Vec<Value>, String> + 'a;

/// Builds a function with inline assembly, in a module that has `outside(f32) -> f32`, and verifies it.
fn build(preamble: &str, body: impl FnOnce(&Builder<'_>, &mut Emit<'_>)) -> Function {
    let (mut module, mut math, mut assembly) = (Module::default(), Library::default(), InlineAssembly::default());
    module.functions.push(Function::new("outside", &[Type::F32], &[Type::F32]));
    let preamble = Preamble::read(&mut module, &mut math, "module asm", preamble).unwrap();
    let mut function = Function::new("user", &[], &[]);
    let b = Builder::new(&mut function);
    body(&b, &mut |template, operands| assembly.emit(&b, &mut module, &mut math, &preamble, template, operands));
    ssa::promote(&mut function);
    module.functions.push(function.clone());
    verify(&module).unwrap();
    function
}

#[test]
fn the_carry_flag_and_open_braces_outlast_a_piece() {
    build("", |b, emit| {
        let word = |value: u32| b.number(Type::I32, value);
        let low = emit(
            "{ .reg .b32 t; mov.b32 t, ${2:n}; add.cc.u32 $0, $0, $1",
            &[InOut(word(!0)), In(word(3)), Immediate(40)],
        );
        let high = emit("addc.u32 $0, t, 1; }", &[Out(Type::I32)]);
        assert_eq!([low, high].map(|outputs| b.bits_of(outputs.unwrap()[0])), [Some(2), Some(42)]);
        assert!(emit("mov.b32 t, 0;", &[]).unwrap_err().contains("`t` is not declared"));
    });
}

#[test]
fn calls_reach_the_module_and_the_driver() {
    let function = build(".extern .func (.param .b64 r) malloc(.param .b64 n);", |b, emit| {
        let x = In(b.number(Type::F32, 1.5));
        emit(
            "{ .param .b32 p; st.param.f32 [p], $1; call (p), outside, (p); ld.param.f32 $0, [p]; }",
            &[Out(Type::F32), x],
        )
        .unwrap();
        emit("$$again${:uid}: call ($0), malloc, (16);", &[Out(Type::I64)]).unwrap();
    });
    assert_eq!(function.insts.values().filter(|inst| matches!(inst.op, Op::Call(_))).count(), 2);
    assert!(function.unsupported.is_empty());
}

#[test]
fn a_missing_operand_is_an_error() {
    build("", |_, emit| assert!(emit("mov.b32 $0, $1;", &[Out(Type::I32)]).unwrap_err().contains("no operand `$1`")));
}
