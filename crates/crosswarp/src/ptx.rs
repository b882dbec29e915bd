//! Writing kernels as PTX.

use crosswarp_back_ptx::{LaunchShape, translate};

use crate::{DefaultFloatMode, Dim, Entry, Error, ErrorKind, KernelInfo, Launch, Module, Result, Translation};

impl Module {
    /// Writes some of this module's kernels, those that they launch, and all of its variables as PTX.
    ///
    /// A kernel that is given a launch may be compiled for that block alone. One that is not takes any.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`], with the line, if a kernel reaches what PTX cannot express.
    pub fn to_ptx(&self, kernels: &[(KernelInfo<'_>, Option<Launch>)]) -> Result<Translation> {
        let _mode = DefaultFloatMode::enter();
        self.check_own(kernels)?;
        let shape = |launch: Launch| LaunchShape {
            block: Some(launch.block.sizes()),
            dimensions: Some(launch.dimensions()),
            has_offsets: false,
        };
        let launches: Vec<_> = kernels
            .iter()
            .map(|(kernel, launch)| (kernel.id, launch.map_or_else(LaunchShape::default, shape)))
            .collect();
        let translation = translate(self.ir(), &launches).map_err(|why| Error::new(ErrorKind::Unsupported, why))?;
        let entries = translation.entries.into_iter().map(|it| Entry {
            name: it.name,
            block: it.block.map(Dim::from),
            extra_args: Vec::new(),
            changed_params: Vec::new(),
        });
        Ok(Translation { text: translation.text, entries: entries.collect() })
    }
}
