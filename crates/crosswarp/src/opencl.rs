//! Writing kernels as OpenCL C.

use crosswarp_back_opencl::{Extra, translate};

use crate::{
    DefaultFloatMode, Dim, Entry, Error, ErrorKind, ExtraArg, KernelInfo, Launch, Module, Result, Translation,
};

impl Module {
    /// Writes some of this module's kernels, and the variables that they use, as OpenCL C.
    ///
    /// A kernel that is given a launch is compiled for that block alone. One that is not takes any.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`], with the line, if a kernel reaches what OpenCL C cannot express.
    pub fn to_opencl(&self, kernels: &[(KernelInfo<'_>, Option<Launch>)]) -> Result<Translation> {
        let _mode = DefaultFloatMode::enter();
        self.check_own(kernels)?;
        if self.has_group_variables() {
            let why = "OpenCL C has no variables of which each group keeps its own; use the `opencl` device";
            return Err(Error::plain(ErrorKind::Unsupported, why));
        }
        let launches: Vec<_> =
            kernels.iter().map(|(kernel, launch)| (kernel.id, launch.map(|it| it.block.sizes()))).collect();
        let translation = translate(self.ir(), &launches).map_err(|why| Error::new(ErrorKind::Unsupported, why))?;
        let entries = translation.entries.into_iter().zip(launches).map(|(entry, (_, block))| {
            let extra_args = entry.extras.iter().map(|extra| match extra {
                Extra::Shared => ExtraArg::Local(entry.static_shared_bytes),
                _ => ExtraArg::SharedBytes,
            });
            Entry {
                extra_args: extra_args.collect(),
                block: entry.block.filter(|_| entry.block != block).map(Dim::from),
                name: entry.name,
                changed_params: entry.changed_params,
            }
        });
        Ok(Translation { text: translation.text, entries: entries.collect() })
    }
}
