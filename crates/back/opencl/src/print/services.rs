//! Faults and printing: records in the host's log, or else calls of `printf`.

use crosswarp_back_gpu::Refusal;
use crosswarp_ir::{InstData, Op, Service, Value};

use super::memory::when;
use super::syntax::{Expr, Stmt, quoted};
use super::{Linkage, Need, Printer};
use crate::lower::Lowered;
use crate::{Request, log};

pub fn record_words(lowered: &Lowered) -> u32 {
    let prints = lowered.function.instructions().any(|inst| inst.op == Op::Service(Service::Print));
    log::PRIVATE + if prints { lowered.private.bytes.div_ceil(8) as u32 } else { 0 }
}

impl Printer<'_> {
    pub(super) fn request(
        &mut self,
        request: Request,
        inst: &InstData,
        args: &[Value],
        out: &mut Vec<Stmt>,
    ) -> Result<(), Refusal> {
        let predicate = self.predicate(inst);
        let call = match self.linkage {
            Linkage::Host => self.record(request, args),
            Linkage::Alone { .. } if request.is_fault() => self.fault_message(request, inst),
            Linkage::Alone { .. } => self.printf(inst)?,
        };
        self.printed.requests.push((request, inst.span));
        let mut body = vec![Stmt::Simple(call.to_string())];
        if request.is_fault() {
            body.extend(self.end("CW_FAULTED"));
        } else if let Some(&count) = inst.results.first().filter(|&&count| self.values.is_used(count)) {
            let values = self.count_values(inst)?;
            self.values.bind(count, Expr::atom(format!("{values}u")));
        }
        when(predicate, body, out);
        Ok(())
    }

    fn record(&mut self, request: Request, operands: &[Value]) -> Expr {
        self.needs.insert(Need::Log);
        let mut args = vec![Expr::atom("cw_log"), Expr::atom(self.printed.requests.len().to_string())];
        args.extend(operands.iter().map(|&arg| self.values.get(arg)));
        args.resize(2 + (log::PRIVATE - log::ARGUMENTS) as usize, Expr::atom("0"));
        let words = self.printed.record_words;
        let [capacity, words, private] = [log::capacity(words), words, log::PRIVATE].map(|number| number.to_string());
        let fillings = [("$C", capacity.as_str()), ("$W", &words), ("$P", &private)];
        let record = self.prelude.call("cw_record", &fillings, &args);
        if request.is_fault() {
            return record;
        }
        self.needs.insert(Need::Private);
        let bytes = Expr::atom(self.lowered.private.bytes.to_string());
        self.prelude.call("cw_attach", &fillings, &[record, Expr::atom("cw_private"), bytes])
    }

    fn fault_message(&self, request: Request, inst: &InstData) -> Expr {
        let what = match request {
            Request::Trap(trap) => trap.to_string().replace('_', " "),
            Request::Service(_) => "failed assertion".to_owned(),
        };
        let line = inst.span.origin.or(inst.span.line);
        let place = line.map(|line| format!(" at {}:{}", self.module.sources.files[line.file].name, line.number));
        let text = format!("fault: {what}{}\n", place.unwrap_or_default()).replace('%', "%%");
        Expr::call("printf", &[Expr::atom(quoted(text.as_bytes()))])
    }
}
