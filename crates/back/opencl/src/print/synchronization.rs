//! Barriers and collectives, in either [`Form`].

use crosswarp_ir::{InstData, IntOp, Type, Value, View, bug};

use super::arithmetic::{from_bits, to_bits};
use super::syntax::{Expr, Stmt, signed_name, type_name};
use super::{Need, Printer};
use crate::lower::Form;

/// Where a thread goes to yield.
const YIELD: &str = "cw_yield";

impl Printer<'_> {
    pub(super) fn synchronize(&mut self, inst: &InstData, out: &mut Vec<Stmt>) {
        let result = inst.results.first().copied().filter(|&result| self.values.is_used(result));
        let (state, published) = match inst.view() {
            View::Ballot { vote: value, .. } | View::Shuffle { value, .. } | View::Reduce { value, .. } => {
                ("CW_RUNNING", result.map(|_| value))
            }
            View::Sync { .. } => ("CW_RUNNING", None),
            View::NamedBarrier { vote, .. } => ("CW_AT_BARRIER", Some(vote)),
            _ => ("CW_AT_BARRIER", None),
        };
        let last_published = published.filter(|_| state == "CW_RUNNING").map(|value| (self.values.block, value));
        if last_published.is_none() || last_published != self.last_published {
            self.publish(state, published, out);
        }
        self.last_published = last_published;
        if let Some(result) = result {
            let gathered = self.gather(inst, self.function.ty(result));
            out.push(self.values.define(result, None, &gathered));
        }
    }

    fn publish(&mut self, state: &str, published: Option<Value>, out: &mut Vec<Stmt>) {
        let published = published.map(|value| to_bits(self.values.get(value), self.function.ty(value)));
        self.needs.extend(published.is_some().then_some(Need::Published));
        match (self.lowered.form, published) {
            (Form::Direct, None) => out.push(Stmt::Simple(self.prelude.call("cw_barrier", &[], &[]).to_string())),
            (Form::Direct, Some(value)) => {
                out.push(Stmt::Simple(
                    self.prelude.call("cw_publish", &[], &[Expr::atom("cw_published"), value]).to_string(),
                ));
            }
            (Form::Coroutines, published) => {
                self.yields += 1;
                let (place, value) = (self.yields, published.unwrap_or(Expr::atom("0")));
                out.push(Stmt::Simple(format!("cw_value = {value}, cw_state = {state}, cw_resume = {place}")));
                out.extend([self.go_to(YIELD), Stmt::Label(resumption(place))]);
                self.values.renew_scopes();
            }
        }
    }

    fn ballot(&mut self) -> Expr {
        let lanes = self.kernel.subgroup_size.to_string();
        self.prelude.call("cw_ballot_of_$N", &[("$N", &lanes)], &[Expr::atom("cw_published")])
    }

    /// The result of a collective or a vote, from what the threads have published.
    fn gather(&mut self, inst: &InstData, ty: Type) -> Expr {
        let (lanes, published) = (self.kernel.subgroup_size.to_string(), Expr::atom("cw_published"));
        let width = ("$N", lanes.as_str());
        match inst.view() {
            View::Shuffle { lane, .. } => {
                from_bits(self.prelude.call("cw_lane_of_$N", &[width], &[published, self.values.get(lane)]), ty)
            }
            View::Reduce { op, .. } => {
                let signed = signed_name(ty);
                let step = match op {
                    IntOp::Add => "total + next".to_owned(),
                    IntOp::And => "total & next".to_owned(),
                    IntOp::Or => "total | next".to_owned(),
                    IntOp::Xor => "total ^ next".to_owned(),
                    IntOp::MinS => format!("min(({signed})total, ({signed})next)"),
                    IntOp::MaxS => format!("max(({signed})total, ({signed})next)"),
                    IntOp::MinU => "min(total, next)".to_owned(),
                    IntOp::MaxU => "max(total, next)".to_owned(),
                    _ => bug!("{op} is not a reduction"),
                };
                let fillings = [width, ("$O", &op.to_string()), ("$U", type_name(ty)), ("$E", &step)];
                self.prelude.call("cw_$O_$U_of_$N", &fillings, &[published])
            }
            View::Ballot { .. } if self.lowered.form == Form::Coroutines => {
                self.has_ballots = true;
                Expr::atom("cw_votes")
            }
            View::Ballot { .. } => self.ballot(),
            View::NamedBarrier { .. } => self.prelude.call("cw_count_votes", &[], &[published]),
            _ => bug!("{:?} was not lowered", inst.op),
        }
    }

    /// Whether the thread may yield between computing a value and using it in the same block.
    pub(super) fn yields_before_use(&self, value: Value) -> bool {
        self.lowered.form == Form::Coroutines && self.outline.live_across_sync.contains(value)
    }

    /// Ends the thread. A fault ends its group too, if that runs in rounds.
    pub(super) fn end(&mut self, state: &str) -> Vec<Stmt> {
        match self.lowered.form {
            Form::Direct => vec![Stmt::Jump("return".into())],
            Form::Coroutines => vec![Stmt::Simple(format!("cw_value = 0, cw_state = {state}")), self.go_to(YIELD)],
        }
    }

    /// Puts the body in the loop of [`Form::Coroutines`].
    pub(super) fn in_rounds(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        self.needs.insert(Need::Published);
        let only_if = |condition: &str, stmt| Stmt::If(Expr::atom(condition), vec![stmt], Vec::new());
        let yields = self.yields;
        let resume = |place| (format!("case {place}:"), vec![self.go_to(&resumption(place))]);
        let places = (1..=yields).map(resume).collect();
        let mut round =
            vec![only_if("cw_state != CW_RUNNING", self.go_to(YIELD)), Stmt::Switch(Expr::atom("cw_resume"), places)];
        if self.has_ballots {
            // One copy of this loop compiles much faster than one for each ballot.
            round.insert(1, Stmt::Simple(format!("ulong cw_votes = cw_resume > 0 ? {} : 0", self.ballot())));
        }
        round.extend(body);
        let args = ["cw_stamps", "++cw_round", "cw_state", "cw_published", "cw_value"].map(Expr::atom);
        round.extend([
            Stmt::Simple("cw_value = 0, cw_state = CW_ENDED".into()),
            Stmt::Label(YIELD.into()),
            Stmt::Simple(self.prelude.call("cw_end_round", &[], &args).to_string()),
            Stmt::Simple("bool cw_idle = cw_stamps[CW_RUNNING] != cw_round".into()),
            Stmt::Simple("cw_state = cw_idle && cw_state == CW_AT_BARRIER ? CW_RUNNING : cw_state".into()),
            only_if(
                "(cw_idle & (cw_stamps[CW_AT_BARRIER] != cw_round)) | (cw_stamps[CW_FAULTED] == cw_round)",
                Stmt::Jump("break".into()),
            ),
        ]);
        vec![
            Stmt::Simple("cw_stamps[0] = cw_stamps[1] = cw_stamps[2] = cw_stamps[3] = 0".into()),
            Stmt::Loop(None, round),
        ]
    }
}

fn resumption(place: u32) -> String {
    format!("cw_resume_{place}")
}
