//! Branches and loops.

use crosswarp_ir::{Block, Edge, Terminator, Type, Value};

use super::values::Spread;
use super::{Context, Generator, LoopExits};

/// The most iterations of one loop.
pub(super) const MAX_ITERATIONS: u32 = 5;

impl Generator<'_, '_> {
    pub(super) fn conditional(&mut self) {
        let (spread, context) = self.choose_spread();
        let condition = self.condition(spread);
        let has_else = self.rng.bool();
        self.either(condition, context, |this, is_first| {
            if is_first || has_else {
                this.body();
            }
        });
    }

    /// Has `side` build each side of a branch.
    pub(super) fn either(&mut self, condition: Value, context: Context, mut side: impl FnMut(&mut Self, bool)) {
        let b = self.b;
        let [first, second, after] = [(); 3].map(|()| b.add_block());
        b.branch(condition, first, second);
        for block in [first, second] {
            b.switch_to(block);
            self.inside(context, |this| side(this, block == first));
            b.jump(after);
        }
        b.switch_to(after);
    }

    /// Has cases that share a block, fall through, or go straight to the end.
    pub(super) fn switch(&mut self) {
        let (b, (spread, context)) = (self.b, self.choose_spread());
        let blocks: Vec<Block> = (0..self.rng.u32(3..6)).map(|_| b.add_block()).collect();
        let mut edges: Vec<Edge> = blocks.iter().map(|&block| block.into()).collect();
        edges.push(self.pick(&blocks).into());
        self.rng.shuffle(&mut edges);
        b.terminate(Terminator::Switch(self.below(edges.len() as u32 + 2, spread), edges));
        let after = blocks[blocks.len() - 1];
        for pair in blocks.windows(2) {
            b.switch_to(pair[0]);
            self.inside(Context { depth: context.depth + 1, ..context }, Self::body);
            b.jump(if self.one_in(3) { pair[1] } else { after });
        }
        b.switch_to(after);
    }

    /// Checks its condition at its top or at its bottom. Its counter may be read after it, where lanes have left at
    /// different iterations.
    pub(super) fn counted_loop(&mut self) {
        let (b, (spread, mut context)) = (self.b, self.choose_spread());
        let limit = match self.one_in(3) {
            true => b.number(Type::I32, self.rng.u32(1..=MAX_ITERATIONS)),
            false => b.add(self.below(MAX_ITERATIONS, spread), self.rng.u32(..2)),
        };
        // A loop with a uniform bound may still be left by some lanes.
        context.together &= !self.one_in(3);
        let counter = b.add_var(Type::I32);
        let [header, body, latch, after] = [(); 4].map(|()| b.add_block());
        let checks_first = self.rng.bool();
        b.set(counter, 0);
        b.jump(header);
        b.switch_to(header);
        let iteration = b.get(counter);
        let computed_inside = self.expression(Type::I32, Spread::Uniform, 1);
        let computed_inside = b.add(computed_inside, iteration);
        if checks_first {
            b.branch(b.lt_u(iteration, limit), body, after)
        } else {
            b.jump(body)
        }

        b.switch_to(body);
        self.counters.push((iteration, MAX_ITERATIONS - 1, context.together));
        let innermost_loop = Some(LoopExits { latch, after, together: context.together });
        let iterations = context.iterations * MAX_ITERATIONS;
        self.inside(Context { iterations, innermost_loop, outer_loop: context.innermost_loop, ..context }, Self::body);
        self.counters.pop();
        b.jump(latch);

        b.switch_to(latch);
        b.set(counter, b.add(iteration, 1));
        if checks_first {
            b.jump(header)
        } else {
            b.branch(b.lt_u(b.get(counter), limit), header, after)
        }
        b.switch_to(after);
        if self.rng.bool() {
            self.consume(computed_inside);
        }
    }

    /// A `break` or `continue`, of this loop or the one around it.
    pub(super) fn leave_loop(&mut self) {
        let outer = self.context.outer_loop.filter(|_| self.rng.u32(..3) == 0);
        let Some(exits) = outer.or(self.context.innermost_loop) else { return };
        // If a loop is together, so are all around it.
        let spread = match (exits.together, self.context.together) {
            (true, false) => return self.assignment(),
            (true, true) => Spread::Uniform,
            (false, _) => self.choose_spread().0,
        };
        let target = if self.rng.bool() { exits.after } else { exits.latch };
        let context = Context { innermost_loop: None, outer_loop: None, ..self.context };
        self.leave_if(spread, context, |this| this.b.jump(target));
    }

    /// Ends the thread, or returns from a callee.
    pub(super) fn early_end(&mut self) {
        if self.callee.is_some_and(|callee| callee.together) {
            return self.assignment();
        }
        // When these lanes run, and so with which others, depends on what the rest wait for.
        let context =
            Context { together: false, settled: false, innermost_loop: None, outer_loop: None, ..self.context };
        let spread = if self.one_in(6) { Spread::Uniform } else { Spread::Any };
        let callee = self.callee;
        self.leave_if(spread, context, |this| match callee {
            Some(callee) if !this.one_in(3) => this.return_from(callee),
            _ => {
                this.write_digest();
                if this.callee.is_none() && this.rng.bool() {
                    this.b.ret(&[])
                } else {
                    this.b.terminate(Terminator::Exit)
                }
            }
        });
    }

    /// A cycle with several entries, which runs until its fuel is spent.
    pub(super) fn irreducible_loop(&mut self) {
        let b = self.b;
        let spread = self.choose_spread().0;
        let nodes: Vec<Block> = (0..self.rng.u32(2..4)).map(|_| b.add_block()).collect();
        let (fuel, after) = (b.add_var(Type::I32), b.add_block());
        b.set(fuel, self.below(MAX_ITERATIONS, spread));
        b.branch(self.condition(spread), nodes[0], nodes[1]);
        // Where lanes meet inside depends on an order of blocks that a pass may change.
        let context = Context {
            together: false,
            settled: false,
            depth: self.context.depth + 1,
            iterations: self.context.iterations * MAX_ITERATIONS,
            innermost_loop: None,
            outer_loop: None,
        };
        for (index, &node) in nodes.iter().enumerate() {
            b.switch_to(node);
            self.inside(context, Self::body);
            let (left, onwards) = (b.get(fuel), b.add_block());
            b.set(fuel, b.sub(left, 1));
            b.branch(b.ne(left, 0), onwards, after);
            b.switch_to(onwards);
            b.branch(self.condition(spread), nodes[(index + 1) % nodes.len()], self.pick(&nodes));
        }
        b.switch_to(after);
    }

    /// Takes a side path now and then, which `end` terminates.
    fn leave_if(&mut self, spread: Spread, context: Context, end: impl FnOnce(&mut Self)) {
        let b = self.b;
        let [path, onwards] = [(); 2].map(|()| b.add_block());
        let condition = b.and(self.condition(spread), self.condition(spread));
        if self.rng.bool() {
            b.branch(condition, path, onwards)
        } else {
            b.branch(b.not(condition), onwards, path)
        }
        b.switch_to(path);
        self.inside(context, |this| {
            if this.rng.bool() && context.depth < 4 {
                this.statement();
            }
            end(this);
        });
        b.switch_to(onwards);
    }

    /// Whether to branch on a uniform value, and what then holds on each side.
    fn choose_spread(&mut self) -> (Spread, Context) {
        match self.rng.u32(..5) < 2 {
            true => (Spread::Uniform, self.context),
            false => (Spread::Any, self.apart()),
        }
    }

    /// The context on one side of a divergent branch.
    pub(super) fn apart(&self) -> Context {
        Context { together: false, ..self.context }
    }
}
