//! Random OpenCL C kernels whose results are the same bits on any device, made to draw many opcodes from a compiler.

mod templates;

use std::fmt::Write;

use fastrand::Rng;

const SCALARS: [&str; 11] =
    ["uint", "ulong", "int", "long", "char", "uchar", "short", "ushort", "half", "float", "double"];
const VECTORS: [(&str, u32); 8] =
    [("uchar", 4), ("char", 4), ("short", 2), ("ushort", 2), ("int", 2), ("half", 2), ("float", 2), ("float", 4)];
const GROUPS: u64 = 2;
/// Variables of each type. The last of them holds the same value in a whole group, and so lives in scalar registers.
const VARIABLES: usize = 4;

fn threads(seed: u64) -> u64 {
    [64, 96, 40, 128, 70][seed as usize % 5]
}

pub fn job(seed: u64) -> String {
    let (block, all) = (threads(seed), threads(seed) * GROUPS);
    format!(
        r#"[buffers]
in       = {{ type = "u32", shape = [2000], random = {{ seed = {seed}, low = 0, high = 4294967296 }}, across_4gib = true }}
settings = {{ type = "u32", shape = [8], random = {{ seed = 1, low = 0, high = 4294967296 }} }}
out      = {{ type = "u64", shape = [{all}, 64], across_4gib = true }}
own      = {{ type = "u64", shape = [{all}, 4] }}
totals   = {{ type = "u64", shape = [4] }}

[[launch]]
module  = "generated.cl"
grid    = [{GROUPS}]
block   = [{block}]
args    = ["in", "out", "own", "totals", 0x1234567890abcdef, {{ bytes = "settings" }}]

[expect]
out    = {{ file = "out.npy" }}
own    = {{ file = "own.npy" }}
totals = {{ file = "totals.npy" }}
"#
    )
}

pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut types = vec![Type { element: "uint", lanes: 1 }];
    types.extend(rng.choose_multiple(&SCALARS[1..], 3).into_iter().map(|&element| Type { element, lanes: 1 }));
    types.extend(rng.choose_multiple(VECTORS, 2).into_iter().map(|(element, lanes)| Type { element, lanes }));
    let array = rng.choice([3, 8, 40]).unwrap();
    let text = format!("#define THREADS {}\n#define ARRAY {array}\n{}", threads(seed), include_str!("prelude.cl"));
    let mut generator = Generator { rng, types, text, uniform: false };
    generator.declare();
    for _ in 0..3 {
        generator.statements(12, 0, false);
        generator.exchange();
    }
    generator.finish()
}

#[derive(Clone, Copy, PartialEq)]
struct Type {
    element: &'static str,
    lanes: u32,
}

impl Type {
    fn is_float(self) -> bool {
        ["half", "float", "double"].contains(&self.element)
    }

    fn named(self, element: &str) -> String {
        if self.lanes == 1 { element.to_owned() } else { format!("{element}{}", self.lanes) }
    }

    fn name(self) -> String {
        self.named(self.element)
    }

    fn unsigned(self) -> &'static str {
        match self.element.trim_start_matches('u') {
            "char" => "uchar",
            "short" | "half" => "ushort",
            "int" | "float" => "uint",
            _ => "ulong",
        }
    }

    /// The value with any NaN replaced, since the bits of those may differ.
    fn definite(self, value: &str) -> String {
        if self.is_float() { format!("({value} == {value} ? {value} : ({})7)", self.name()) } else { value.to_owned() }
    }
}

struct Generator {
    rng: Rng,
    types: Vec<Type>,
    text: String,
    /// Whether the statement being made takes only values that a group shares.
    uniform: bool,
}

impl Generator {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "    {line}").unwrap();
    }

    fn declare(&mut self) {
        for (ty, index) in itertools::iproduct!(self.types.clone(), 0..VARIABLES) {
            let (name, offset) = (ty.name(), self.rng.u32(..100));
            let place = if index == VARIABLES - 1 { "group" } else { "id" };
            let bits = format!("((global const {name} *)in)[{place} + {offset}]");
            // Random bits make floats of every size. Others are near enough to each other to interact.
            let value = match (ty.is_float(), self.rng.u32(..3)) {
                (true, 0) => ty.definite(&bits),
                (true, _) => format!("({name})((char)in[{place} + {offset}] * 0.171875f)"),
                (false, 0) => format!("{bits} >> ({name})(in[{place}] & 63)"),
                (false, _) => bits,
            };
            self.line(&format!("{name} {name}_{index} = {value};"));
        }
    }

    fn variable(&mut self, ty: Type) -> String {
        format!("{}_{}", ty.name(), if self.uniform { VARIABLES - 1 } else { self.rng.usize(..VARIABLES) })
    }

    fn value(&mut self, ty: Type) -> String {
        let constants: &[&str] = match ty.is_float() {
            true => &["0.5f", "-4.0f", "1.0f", "0.0f", "3.25f", "-1000.0f", "0.15625f"],
            false => &["0", "1", "-1", "64", "-16", "255", "0x1234", "-30000", "0x80000000", "0x123456789abcdef"],
        };
        match self.rng.u32(..6) {
            0 => format!("(({})({}){})", ty.name(), ty.element, self.rng.choice(constants).unwrap()),
            _ => self.variable(ty),
        }
    }

    fn fill(&mut self, template: &str, ty: Type) -> String {
        // Integers never come from floats here, as those may be out of range.
        let compares = template.contains("$y");
        let fits = |other: &Type| other.lanes == ty.lanes && (compares || ty.is_float() || !other.is_float());
        let others: Vec<Type> = self.types.iter().copied().filter(fits).collect();
        let other = self.rng.choice(others).unwrap();
        let wrapping = if ty.lanes == 1 && ty.unsigned() != "ulong" { "uint" } else { ty.unsigned() };
        let suffix = match ty.element {
            "half" => "f16",
            "float" => "f",
            _ => "",
        };
        let holes = [
            ("$T", ty.name()),
            ("$U", ty.named(ty.unsigned())),
            ("$W", ty.named(wrapping)),
            ("$F", suffix.to_owned()),
            ("$D", ty.definite(&self.variable(ty))),
            ("$v", format!("{}_{}", ty.name(), self.rng.usize(..VARIABLES - 1))),
            ("$a", self.variable(ty)),
            ("$b", self.value(ty)),
            ("$c", self.value(ty)),
            ("$x", self.variable(other)),
            ("$y", self.value(other)),
            ("$n", self.variable(self.types[0])),
            ("$k", self.rng.u32(1..8).to_string()),
        ];
        holes.iter().fold(template.to_owned(), |text, (hole, filling)| text.replace(hole, filling))
    }

    fn assignment(&mut self, may_be_uniform: bool) {
        let ty = *self.rng.choice(&self.types).unwrap();
        self.uniform = may_be_uniform && self.rng.u32(..4) == 0;
        let (templates, conversion) = match (ty.is_float(), ty.lanes == 1, self.rng.u32(..4)) {
            (true, true, 0 | 1) => (templates::SCALAR_FLOATS, "($T)($E)"),
            (true, ..) => (templates::FLOATS, "$E"),
            (false, true, 0) => (templates::SCALAR_INTEGERS, "($T)($E)"),
            (false, _, 1) => (templates::INTEGERS, "as_$T(($U)($E))"),
            (false, ..) => (templates::EXACT_INTEGERS, "($T)($E)"),
        };
        let mut template = conversion.replace("$E", self.rng.choice(templates).unwrap());
        if ty.lanes == 1 {
            template = template.replace("__builtin_convertvector($x, $T)", "($T)$x");
        }
        let target = if self.uniform { self.variable(ty) } else { self.fill("$v", ty) };
        let value = self.fill(&template, ty);
        self.line(&format!("{target} = {value};"));
        self.uniform = false;
    }

    /// Statements in a `depth` of branches and loops.
    fn statements(&mut self, count: u32, depth: u32, in_loop: bool) {
        for _ in 0..count {
            let uint = self.types[0];
            let (template, ty) = match self.rng.u32(..24) {
                0..3 if depth < 3 => {
                    self.compound(depth, in_loop);
                    continue;
                }
                3 | 4 if in_loop => {
                    (*self.rng.choice(&["if ($a & 1 << $k) break;", "if ($a < $b) continue;"]).unwrap(), uint)
                }
                5 | 6 => (*self.rng.choice(templates::ACCESSES).unwrap(), *self.rng.choice(&self.types).unwrap()),
                7 | 8 => (*self.rng.choice(templates::UPDATES).unwrap(), uint),
                _ => {
                    self.assignment(depth == 0);
                    continue;
                }
            };
            // A float that is loaded may be a signalling NaN.
            let loads_float = ty.is_float() && template.starts_with("$v");
            let template =
                if loads_float { format!("{template} $v = {};", ty.definite("$v")) } else { template.to_owned() };
            let line = self.fill(&template, ty);
            self.line(&line);
        }
    }

    fn compound(&mut self, depth: u32, in_loop: bool) {
        const SHAPES: [&[&str]; 6] = [
            &["if ($x < $y) {", "}"],
            &["if ($a & 1 << $k && $x != $y) {", "} else {", "}"],
            &["if ($a >> $k & 1 || $x > $y) {", "} else if ($b < $n) {", "} else {", "}"],
            &["switch ($a % 5) { case 0:", "case 1:", "break; case 3:", "break; default:", "}"],
            &["for (uint turn = $a % 5; turn > 0; turn--) {", "}"],
            &["for (uint turn = 0; turn < 4 && $x != $y; turn++, $v += turn) {", "}"],
        ];
        let shape = self.rng.choice(SHAPES).unwrap();
        for (index, template) in shape.iter().enumerate() {
            self.uniform = self.rng.u32(..4) == 0;
            let line = self.fill(template, self.types[0]);
            self.uniform = false;
            self.line(&line);
            if index + 1 < shape.len() {
                self.line(";");
                let count = self.rng.u32(1..4);
                self.statements(count, depth + 1, in_loop || template.starts_with("for"));
            }
        }
    }

    fn exchange(&mut self) {
        let template = "barrier(CLK_LOCAL_MEM_FENCE); $v += shared[$a % (2 * THREADS)] + counts[$n & 7]; barrier(CLK_LOCAL_MEM_FENCE);";
        let line = self.fill(template, self.types[0]);
        self.line(&line);
    }

    fn finish(mut self) -> String {
        self.line("if (uint_0 % 16 == 0) return;");
        self.line("out += 64 * id;");
        for (slot, (ty, index)) in itertools::iproduct!(self.types.clone(), 0..VARIABLES).enumerate() {
            let value = ty.definite(&format!("{}_{index}", ty.name()));
            self.line(&format!("*(global {} *)(out + {}) = {value};", ty.name(), 2 * slot));
        }
        self.line("vstore16(file, 0, (global uint *)(out + 48));");
        self.line("for (int i = 0; i < ARRAY; i++) out[56] = out[56] * 31 + array[i];");
        self.text + "}\n"
    }
}
