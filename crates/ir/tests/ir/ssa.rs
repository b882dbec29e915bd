use crosswarp_ir::analysis::LOOP_DEPTH;
use crosswarp_ir::{Builder, Def, Function, Op, SecondaryMap, Type, Value, Var, eval, ssa, verify_function};
use fastrand::Rng;

use crate::graphs::random_graph;

#[test]
fn promotion_keeps_what_every_path_computes() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut function = random_graph(&mut rng);
        let vars = [(); 4].map(|()| function.vars.push(Type::I32));
        for block in function.blocks.keys().collect::<Vec<_>>() {
            let b = Builder::at(&mut function, block);
            for _ in 0..rng.u32(..3) {
                let [target, source] = [(); 2].map(|()| vars[rng.usize(..4)]);
                match rng.u32(..3) {
                    0 => b.set(target, rng.u32(..)),
                    1 => b.set(target, b.get(source)),
                    _ => b.set(target, b.add(b.get(source), rng.u32(..))),
                }
            }
        }
        let mut promoted = function.clone();
        ssa::promote(&mut promoted);
        verify_function(&promoted).unwrap();
        for path in 0..4 {
            assert_eq!(sums_along(&function, path), sums_along(&promoted, path), "{function}{promoted}");
        }
    }
}

#[test]
fn only_live_variables_that_differ_become_parameters() {
    let text = "
        fn @f(c: i1) -> i32, i32 {
            var same: i32
            var dead: i32
            var differs: i32
            set same, 1
            set dead, 2
            branch c, side, join
        side:
            set dead, 3
            set differs, 4
            jump join
        join:
            a = get same
            b = get differs
            return a, b
        }";
    let expected = "\
fn @f(v0: i1) -> i32, i32 {
    branch v0, block1, block2(uninit)
block1:
    jump block2(4)
block2(v1: i32):
    return 1, v1
}
";
    assert_eq!(crosswarp_ir::parse("f.ir", text).unwrap().to_string(), expected);
}

/// The result of each addition on a random walk through the function.
fn sums_along(function: &Function, seed: u64) -> Vec<u64> {
    let mut rng = Rng::with_seed(seed);
    let (mut values, mut vars) = (SecondaryMap::<Value, u64>::new(), SecondaryMap::<Var, u64>::new());
    let read = |values: &SecondaryMap<Value, u64>, args: &[Value]| -> Vec<u64> {
        args.iter().map(|&arg| if let Def::Const(bits) = function.def(arg) { bits } else { values[arg] }).collect()
    };
    let (mut block, mut sums) = (Function::ENTRY, Vec::new());
    for _ in 0..40 {
        for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
            let args = read(&values, &inst.args);
            match inst.op {
                Op::Set(var) => vars[var] = args[0],
                Op::Get(var) => values[inst.results[0]] = vars[var],
                op => {
                    values[inst.results[0]] = eval::pure(op, Type::I32, &args).unwrap();
                    sums.push(values[inst.results[0]]);
                }
            }
        }
        let Some(edge) = rng.choice(function.blocks[block].terminator.edges()) else { break };
        block = edge.block;
        for (&param, bits) in function.blocks[block].params.iter().zip(read(&values, &edge.args)) {
            values[param] = bits;
        }
    }
    sums
}

/// Nests of loops of this depth, one after another, each of which tests at its top.
fn nests(count: u32, depth: u32) -> Function {
    let mut function = Function::new("nests", &[Type::I1], &[]);
    let b = Builder::new(&mut function);
    for _ in 0..count {
        let loops: Vec<_> = (0..depth).map(|_| [(); 3].map(|()| b.add_block())).collect();
        for &[header, body, exit] in &loops {
            b.jump(header);
            b.switch_to(header);
            b.branch(b.param(0), exit, body);
            b.switch_to(body);
        }
        for &[header, _, exit] in loops.iter().rev() {
            b.jump(header);
            b.switch_to(exit);
        }
    }
    function
}

#[test]
fn a_reader_may_nest_loops_only_so_deep() {
    for (count, depth, is_refused) in [(3000, 2, false), (1, LOOP_DEPTH, false), (1, LOOP_DEPTH + 1, true)] {
        let mut function = nests(count, depth);
        ssa::promote_input(&mut function);
        assert_eq!(function.unsupported.iter().any(|(_, why)| why.contains("nested")), is_refused);
        verify_function(&function).unwrap();
    }
}
