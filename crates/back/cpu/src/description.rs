//! The code of a kernel, before LLVM sees it.

use crosswarp_analysis::Facts;
use crosswarp_back_lanes::Form;
use crosswarp_ir::{Diagnostic, KernelId, Module};
use crosswarp_passes::{Pass, Pipeline};

use crate::machine::Machine;
use crate::plan::Plan;
use crate::plan::lower::lower;

pub struct Description {
    /// The threads in a vector.
    pub lanes: u32,
    pub form: Form,
    kernel: String,
    pub(crate) plan: Plan,
}

impl Description {
    pub(crate) fn new(
        module: &Module,
        id: KernelId,
        facts: &Facts,
        machine: &'static Machine,
        cores: usize,
    ) -> Result<Self, Diagnostic> {
        let kernel = module.kernels[id].name.clone();
        let plan = Pipeline::compile(&kernel, || {
            Ok(Pipeline::stage(Pass::Plan, || Plan::new(module, lower(module, id, facts, machine, cores), machine)))
        })?;
        Pipeline::dump(Pass::Plan, &kernel, &plan);
        Ok(Self { lanes: plan.lowered.geometry.lanes, form: plan.lowered.form, kernel, plan })
    }

    /// What the back end has decided.
    pub fn plan_text(&self) -> String {
        self.plan.to_string()
    }

    pub fn llvm_text(&self) -> Result<String, Diagnostic> {
        let text = Pipeline::compile(&self.kernel, || {
            Ok(Pipeline::stage(Pass::WriteLlvm, || crate::llvm::write(&self.plan)))
        })?;
        Pipeline::dump(Pass::WriteLlvm, &self.kernel, &text);
        Ok(text)
    }
}
