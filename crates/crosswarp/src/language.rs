//! The input languages, and the reader of each.

use crosswarp_front_clang as clang;
use crosswarp_ir::{self as ir, Diagnostic};
use itertools::Itertools;

use crate::{Error, ErrorKind, ReadOptions, Result, Source, llvm};

/// What a module is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Language {
    /// NVIDIA's PTX, in one or more `.ptx` files.
    #[strum(to_string = "PTX")]
    Ptx,
    /// AMD's assembly for the gfx9 family, in a `.s` file.
    #[strum(to_string = "AMD GCN")]
    Gcn,
    /// UPMEM's assembly for its DPU, in one or more `.s` files.
    #[strum(to_string = "UPMEM DPU")]
    Dpu,
    /// The text form of Crosswarp's own IR, in a `.cwir` file.
    #[strum(to_string = "Crosswarp IR")]
    Ir,
    /// LLVM IR for nvptx64, amdgcn or spir64, in a `.ll` or `.bc` file.
    #[strum(to_string = "LLVM IR")]
    Llvm,
    /// OpenCL C, in a `.cl` file. It needs clang.
    #[strum(to_string = "OpenCL C")]
    OpenCl,
    /// CUDA C++, in a `.cu` file. It needs clang.
    #[strum(to_string = "CUDA C++")]
    Cuda,
}

/// What a reader gives.
pub(crate) struct Reading {
    pub ir: ir::Module,
    pub warnings: String,
}

/// The extensions that [`Language::of`] knows, for its message.
const EXTENSIONS: &[&str] = &[".ptx", ".ll", ".bc", ".cl", ".cu", ".s", ".cwir"];

impl Language {
    /// The language of a source, told by its extension in any letter case. A `.s` file is AMD GCN if it has one of
    /// AMD's directives, and else for a DPU.
    ///
    /// # Errors
    /// If no reader takes such a file.
    pub fn of(source: &Source) -> Result<Self> {
        match source.extension().as_str() {
            "ptx" => Ok(Self::Ptx),
            "s" if is_for_amd(source) => Ok(Self::Gcn),
            "s" => Ok(Self::Dpu),
            "cwir" => Ok(Self::Ir),
            "ll" | "bc" => Ok(Self::Llvm),
            "cl" => Ok(Self::OpenCl),
            "cu" => Ok(Self::Cuda),
            _ => {
                let (name, known) = (source.name(), EXTENSIONS.join(", "));
                Err(refusal(format!("cannot tell the language of {name}: a module's name ends in one of {known}")))
            }
        }
    }

    /// The language that `sources` share.
    pub(crate) fn of_all(sources: &[Source]) -> Result<Self> {
        let languages = sources.iter().map(Self::of).collect::<Result<Vec<_>>>()?;
        languages.into_iter().all_equal_value().map_err(|_| refusal("a module is files of one language".to_owned()))
    }

    /// Reads sources that are all in this language into one module.
    pub(crate) fn read(self, sources: &[Source], options: &ReadOptions) -> Result<Reading> {
        if !options.compiler_options.is_empty() && !matches!(self, Self::OpenCl | Self::Cuda | Self::Dpu) {
            return Err(refusal(format!("{self} takes no compiler options")));
        }
        match self {
            Self::Ptx => read_many(sources, crate::ptx::read).map(|ir| Reading { ir, warnings: String::new() }),
            Self::Gcn => self.read_one(sources, crosswarp_front_gcn::read),
            Self::Dpu => read_dpu(sources, options),
            Self::Ir => self.read_one(sources, ir::parse_as_source),
            Self::Llvm => llvm::read(self.only(sources)?),
            Self::OpenCl => llvm::compile(clang::Language::OpenCl, self.only(sources)?, options),
            Self::Cuda => llvm::compile(clang::Language::Cuda, self.only(sources)?, options),
        }
    }

    /// Reads a language whose module is one text file.
    fn read_one(
        self,
        sources: &[Source],
        read: impl FnOnce(&str, &str) -> Result<ir::Module, Diagnostic>,
    ) -> Result<Reading> {
        let source = self.only(sources)?;
        let ir =
            read(source.name(), &source.text()?).map_err(|diagnostic| Error::new(ErrorKind::Module, diagnostic))?;
        Ok(Reading { ir, warnings: String::new() })
    }

    fn only(self, sources: &[Source]) -> Result<&Source> {
        let [source] = sources else { return Err(refusal(format!("a module in {self} is one file"))) };
        Ok(source)
    }
}

fn is_for_amd(source: &Source) -> bool {
    let starts = [".amdgcn", ".amdhsa", ".amdgpu", ".amd_", ".hsa_", "s_endpgm"];
    let text = String::from_utf8_lossy(source.bytes());
    text.split(['\n', '\r']).any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

/// Reads a language whose files are linked. `read` gets the name and text of each.
fn read_many<T>(sources: &[Source], read: impl FnOnce(&[(&str, &str)]) -> Result<T, Diagnostic>) -> Result<T> {
    let texts = sources.iter().map(Source::text).collect::<Result<Vec<_>>>()?;
    let files = sources.iter().zip(&texts).map(|(source, text)| (source.name(), text.as_str())).collect_vec();
    read(&files).map_err(|diagnostic| Error::new(ErrorKind::Module, diagnostic))
}

fn read_dpu(sources: &[Source], options: &ReadOptions) -> Result<Reading> {
    let reading = read_many(sources, |files| crosswarp_front_dpu::read(files, &options.compiler_options))?;
    Ok(Reading { ir: reading.module, warnings: reading.warnings })
}

fn refusal(message: String) -> Error {
    Error::plain(ErrorKind::Module, message)
}
