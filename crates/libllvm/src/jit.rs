//! Loading object files into the process.

use std::ffi::CStr;
use std::ptr::null_mut;

use crate::api::Handle;
use crate::{Error, Llvm};

/// Executable code, unmapped when dropped.
pub struct Code {
    llvm: &'static Llvm,
    jit: Handle,
    entry: u64,
}

// SAFETY: after loading, the JIT is only disposed of, which any thread may do.
unsafe impl Send for Code {}
// SAFETY: a shared `Code` only gives out its address.
unsafe impl Sync for Code {}

impl Llvm {
    /// Links an object file from [`Llvm::compile`] against the process, and finds its function `entry`.
    pub fn link(&'static self, object: &[u8], entry: &CStr) -> Result<Code, Error> {
        let api = &self.api;
        let (mut jit, mut generator) = (null_mut(), null_mut());
        // SAFETY: every handle is live. The JIT takes over the generator and the buffer.
        unsafe {
            api.check((api.LLVMOrcCreateLLJIT)(&mut jit, null_mut()))?;
            let mut code = Code { llvm: self, jit, entry: 0 };
            let library = (api.LLVMOrcLLJITGetMainJITDylib)(jit);
            let prefix = (api.LLVMOrcLLJITGetGlobalPrefix)(jit);
            let search_process = api.LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess;
            api.check(search_process(&mut generator, prefix, null_mut(), null_mut()))?;
            (api.LLVMOrcJITDylibAddGenerator)(library, generator);
            api.check((api.LLVMOrcLLJITAddObjectFile)(jit, library, api.buffer(object)))?;
            api.check((api.LLVMOrcLLJITLookup)(jit, &mut code.entry, entry.as_ptr()))?;
            Ok(code)
        }
    }
}

impl Code {
    pub fn entry(&self) -> *const () {
        self.entry as *const ()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        let api = &self.llvm.api;
        // SAFETY: the JIT is live and ours. If freeing it fails, there is nothing more to do.
        let _ = unsafe { api.check((api.LLVMOrcDisposeLLJIT)(self.jit)) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_a_function_that_runs() {
        let llvm = Llvm::get().unwrap();
        let text = "define i32 @triple(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}";
        let code =
            llvm.link(&llvm.compile(text, c"instsimplify", &llvm.host(), &|| false).unwrap(), c"triple").unwrap();
        // SAFETY: this is the function's type, and `code` is live.
        let triple = unsafe { std::mem::transmute::<*const (), extern "C" fn(i32) -> i32>(code.entry()) };
        assert_eq!(triple(14), 42);
    }

    #[test]
    fn damaged_bitcode_is_an_error() {
        assert!(matches!(Llvm::get().unwrap().bitcode_to_text(b"BC\xC0\xDE\x35\x14\0\0"), Err(Error::Rejected(_))));
    }
}
