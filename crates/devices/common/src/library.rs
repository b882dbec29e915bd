//! Loading a driver's library at run time.

/// Any object of a driver's. The default is null.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Handle(usize);

/// Declares `Api`, with a pointer to each of these functions of a library. The types must be those of its header. A
/// function's symbol is its name, unless another is given.
#[macro_export]
macro_rules! api {
    ($library:expr; $($name:ident $(= $symbol:literal)? ($($param:ty),*) -> $result:ty;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($param),*) -> $result,)*
        }

        impl Api {
            /// The library is never unloaded, since drivers start threads.
            pub fn load() -> Result<Self, String> {
                let text = |error: libloading::Error| std::error::Error::source(&error).unwrap_or(&error).to_string();
                // SAFETY: this is a driver or its loader, whose initialisers may be run.
                let library = std::mem::ManuallyDrop::new(unsafe { libloading::Library::new($library) }.map_err(text)?);
                // SAFETY: the types are those of its header, and the library stays loaded.
                unsafe { Ok(Self { $($name: *library.get([$($symbol,)? stringify!($name)][0]).map_err(text)?,)* }) }
            }
        }
    };
}
