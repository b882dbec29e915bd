//! Boolean formulas in a canonical form: Bryant's reduced, ordered binary decision diagrams.
//!
//! Atoms are numbered in the order of their definitions, and the latest is tested first. So forgetting all that was
//! defined after some point only strips the top of a formula.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula(u32);

pub type Atom = u32;

impl Formula {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    /// Atoms count from 1, and the constants have 0.
    atom: Atom,
    if_true: Formula,
    if_false: Formula,
}

pub struct Formulas {
    /// Each with the length of its longest path.
    nodes: Vec<(Node, u32)>,
    unique: FxHashMap<Node, Formula>,
    choices: FxHashMap<[Formula; 3], Formula>,
    steps_left: usize,
}

impl Formulas {
    /// Formulas that are kept have no longer path, which bounds the depth of all recursion here.
    const MAX_DEPTH: u32 = 24;

    /// Once `steps` are spent, operations give any formula at once; see [`Self::is_exhausted`].
    pub fn new(steps: usize) -> Self {
        let constant = |value| (Node { atom: 0, if_true: value, if_false: value }, 0);
        let nodes = vec![constant(Formula::FALSE), constant(Formula::TRUE)];
        Self { nodes, unique: FxHashMap::default(), choices: FxHashMap::default(), steps_left: steps }
    }

    /// If so, no result can be trusted.
    pub const fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }

    pub const fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn atom(&mut self, atom: Atom) -> Formula {
        self.node(atom, Formula::TRUE, Formula::FALSE)
    }

    fn top(&self, formula: Formula) -> Node {
        self.nodes[formula.0 as usize].0
    }

    fn depth(&self, formula: Formula) -> u32 {
        self.nodes[formula.0 as usize].1
    }

    pub fn is_small(&self, formula: Formula) -> bool {
        self.depth(formula) <= Self::MAX_DEPTH
    }

    fn node(&mut self, atom: Atom, if_true: Formula, if_false: Formula) -> Formula {
        if if_true == if_false {
            return if_true;
        }
        let (node, depth) = (Node { atom, if_true, if_false }, 1 + self.depth(if_true).max(self.depth(if_false)));
        *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push((node, depth));
            Formula(self.nodes.len() as u32 - 1)
        })
    }

    /// `if_true` where `condition` holds, else `if_false`.
    pub fn choose(&mut self, condition: Formula, if_true: Formula, if_false: Formula) -> Formula {
        let operands = [condition, if_true, if_false];
        match operands {
            [Formula::TRUE, ..] => return if_true,
            [Formula::FALSE, ..] => return if_false,
            [_, Formula::TRUE, Formula::FALSE] => return condition,
            _ if if_true == if_false || self.is_exhausted() => return if_true,
            _ if let Some(&known) = self.choices.get(&operands) => return known,
            _ => self.spend(1),
        }
        let tops = operands.map(|operand| (operand, self.top(operand)));
        let atom = tops.iter().fold(0, |latest, (_, top)| top.atom.max(latest));
        let [high, low] = [true, false].map(|value| {
            let [condition, if_true, if_false] = tops.map(|(operand, top)| match (top.atom == atom, value) {
                (false, _) => operand,
                (true, true) => top.if_true,
                (true, false) => top.if_false,
            });
            self.choose(condition, if_true, if_false)
        });
        let result = self.node(atom, high, low);
        self.choices.insert(operands, result);
        result
    }

    pub fn and(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, b, Formula::FALSE)
    }

    pub fn or(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, Formula::TRUE, b)
    }

    pub fn not(&mut self, a: Formula) -> Formula {
        self.choose(a, Formula::FALSE, Formula::TRUE)
    }

    pub fn implies(&mut self, a: Formula, b: Formula) -> bool {
        self.choose(a, b, Formula::TRUE) == Formula::TRUE
    }

    /// A small formula that holds wherever this one may, whatever the atoms from `first` on are.
    pub fn forget(&mut self, mut formula: Formula, first: Atom) -> Formula {
        while self.top(formula).atom >= first || !self.is_small(formula) {
            let top = self.top(formula);
            formula = if self.is_exhausted() { Formula::TRUE } else { self.or(top.if_true, top.if_false) };
        }
        formula
    }

    /// Replaces the atoms from `first` on, all at once. `done` remembers results for these replacements.
    pub fn substitute(
        &mut self,
        formula: Formula,
        first: Atom,
        replacements: &[Formula],
        done: &mut FxHashMap<Formula, Formula>,
    ) -> Formula {
        let top = self.top(formula);
        let Some(index) = top.atom.checked_sub(first).filter(|_| !self.is_exhausted()) else { return formula };
        if let Some(&known) = done.get(&formula) {
            return known;
        }
        let [high, low] = [top.if_true, top.if_false].map(|side| self.substitute(side, first, replacements, done));
        let replacement = replacements.get(index as usize).copied().unwrap_or_else(|| self.atom(top.atom));
        let result = self.choose(replacement, high, low);
        done.insert(formula, result);
        result
    }

    /// The formula with one atom replaced.
    pub fn given(&mut self, formula: Formula, atom: Atom, replacement: Formula) -> Formula {
        self.substitute(formula, atom, &[replacement], &mut FxHashMap::default())
    }
}
