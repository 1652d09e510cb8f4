//! Modules, and where they come from.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tiderace_frontend::compile_module;
use tiderace_runtime::language as internal;

use crate::{Context, Error, Object, Promise, Result, Source};

/// Finds the modules that `import` asks for. An engine has none [by
/// default](crate::EngineBuilder::module_loader), so a script can read no file. The script sees an
/// error of either method as a `TypeError`.
///
/// ```
/// # use tiderace::{Engine, Error, ModuleLoader, Result};
/// struct Answers;
///
/// impl ModuleLoader for Answers {
///     fn load(&mut self, name: &str) -> Result<String> {
///         match name {
///             "answer" => Ok("export default 42".to_owned()),
///             _ => Err(Error::new("no such module")),
///         }
///     }
/// }
///
/// let mut engine = Engine::builder().module_loader(Answers).build();
/// let exports = engine.eval_module("import answer from 'answer'; export const half = answer / 2")?;
/// assert_eq!(exports.get::<i32>(&mut engine, "half")?, 21);
/// # Ok::<(), Error>(())
/// ```
pub trait ModuleLoader: Send {
    /// The name of the module that `specifier` means in the source named `referrer`: by default the
    /// specifier itself. Each name is loaded and evaluated once.
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String> {
        let _ = referrer;
        Ok(specifier.to_owned())
    }

    /// The text of the module with this name.
    fn load(&mut self, name: &str) -> Result<String>;
}

/// Loads modules by absolute paths, and by paths relative to the importer. A script can then import
/// any file that the process can read.
#[derive(Debug, Default)]
pub struct FileLoader {
    /// A file keeps the first name that it had, however it is reached later.
    names: HashMap<PathBuf, String>,
}

impl FileLoader {
    /// A loader that has seen no file yet.
    pub fn new() -> FileLoader {
        FileLoader::default()
    }
}

impl ModuleLoader for FileLoader {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String> {
        if !(specifier.starts_with("./")
            || specifier.starts_with("../")
            || Path::new(specifier).is_absolute())
        {
            return Err(Error::new(
                "a specifier must be a path that starts with ./, ../ or /",
            ));
        }
        let importer = fs::canonicalize(referrer).ok();
        let folder = importer
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new("."));
        let file = fs::canonicalize(folder.join(specifier)).map_err(Error::new)?;
        if let Some(importer) = importer {
            self.names
                .entry(importer)
                .or_insert_with(|| referrer.to_owned());
        }
        let short = env::current_dir()
            .ok()
            .and_then(|here| file.strip_prefix(here).ok())
            .unwrap_or(&file);
        let name = short.display().to_string();
        Ok(self.names.entry(file).or_insert(name).clone())
    }

    fn load(&mut self, name: &str) -> Result<String> {
        Ok(Source::from_file(name)?.text().to_owned())
    }
}

impl Context {
    /// Runs a module and the [jobs](Context::run_jobs), and returns the module's exports.
    pub fn eval_module(&mut self, source: impl Into<Source>) -> Result<Object> {
        self.start_module(source)?.wait(self)
    }

    /// Loads and links a module, and runs it up to its first top-level `await`. The promise is for
    /// its exports.
    pub fn start_module(&mut self, source: impl Into<Source>) -> Result<Promise> {
        self.check_idle("a module cannot be started")?;
        let source = source.into();
        self.enter(
            |vm| match vm.compile(|options| compile_module(source.0.clone(), options))? {
                Ok(tree) => vm
                    .run_module(tree)
                    .map(|promise| Ok(Promise::of(vm, promise))),
                Err(error) => Ok(Err(Error::syntax(&source, error))),
            },
        )?
    }
}

/// Keeps a loader's panic out of the script's frames.
pub(super) struct Guarded(pub Box<dyn ModuleLoader>);

impl Guarded {
    fn ask(
        &mut self,
        question: impl FnOnce(&mut dyn ModuleLoader) -> Result<String>,
    ) -> Result<String, String> {
        let answer = panic::catch_unwind(AssertUnwindSafe(|| question(self.0.as_mut())));
        answer
            .map_err(|_| "the module loader panicked")?
            .map_err(|error| error.to_string())
    }
}

impl internal::ModuleLoader for Guarded {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String> {
        self.ask(|loader| loader.resolve(specifier, referrer))
    }

    fn load(&mut self, name: &str) -> Result<String, String> {
        self.ask(|loader| loader.load(name))
    }
}
