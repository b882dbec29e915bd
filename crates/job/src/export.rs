//! Writing a copy of a job that runs translated modules.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

use crosswarp::{DefaultFloatMode, Entry, Error, ExtraArg, Result};
use itertools::Itertools;
use toml::Spanned;

use crate::output::file_name;
use crate::spec::LaunchSpec;
use crate::{Job, write_whole};

impl Job {
    /// Writes the job and its arrays into `folder`, with `modules` in place of those of [`Job::read_modules`].
    /// Each module is a file name and its text. Gives the names of the files written, the job's last.
    pub fn export(&self, folder: &Path, modules: &[(String, String)]) -> Result<Vec<String>> {
        self.export_with_entries(folder, modules, &[])
    }

    /// As [`Job::export`], where each launch runs its entry of a translation.
    pub fn export_with_entries(
        &self,
        folder: &Path,
        modules: &[(String, String)],
        entries: &[Entry],
    ) -> Result<Vec<String>> {
        let _mode = DefaultFloatMode::enter();
        let job_name = base_name(&self.path);
        let mut taken = HashSet::from([job_name.clone()]);
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let quoted = |name: &str| toml::Value::from(name).to_string();

        let module_names: Vec<String> = modules.iter().map(|(name, _)| unique(&mut taken, name)).collect();
        for (launch, target) in self.spec.launch.iter().zip(self.targets()) {
            let name = module_names.get(target.module).ok_or_else(|| Error::invalid("a module is missing"))?;
            edits.push((launch.module.span(), quoted(name)));
            edits.extend(launch.options.as_ref().map(|options| (options.span(), "[]".to_owned())));
        }
        for (launch, entry) in self.spec.launch.iter().zip(entries) {
            edits.extend(entry.block.map(|block| (launch.block.span(), format!("{:?}", block.sizes()))));
            edits.push(self.set(launch, "kernel", launch.kernel.as_ref().map(Spanned::span), &quoted(&entry.name)));
            if let Some(param) = entry.changed_params.first() {
                let why = format!(
                    "no job can pass `{param}` to `{}` as the source's did; translate the module alone",
                    entry.name
                );
                return Err(Error::invalid(why));
            }
            if !entry.extra_args.is_empty() {
                let own = launch.args().iter().map(|arg| self.text[arg.span()].to_owned());
                let extra = entry.extra_args.iter().map(|arg| match arg {
                    ExtraArg::Local(fixed) => format!("{{ local = {} }}", fixed.saturating_add(launch.shared).max(1)),
                    ExtraArg::SharedBytes => launch.shared.to_string(),
                });
                let args = format!("[{}]", own.chain(extra).join(", "));
                edits.push(self.set(launch, "args", launch.args.as_ref().map(Spanned::span), &args));
            }
        }
        let mut arrays = BTreeMap::new();
        for file in self.array_files() {
            let path = self.resolve(file.get_ref());
            let name = arrays.entry(path).or_insert_with_key(|path| unique(&mut taken, &base_name(path)));
            edits.push((file.span(), quoted(name)));
        }

        let written: Vec<String> = module_names.iter().chain(arrays.values()).chain([&job_name]).cloned().collect();
        self.prepare_folder(folder, written.clone())?;
        write_texts(folder, &module_names, modules)?;
        for (path, name) in &arrays {
            write_whole(&folder.join(name), &std::fs::read(path).map_err(|error| Error::io("read", path, &error))?)?;
        }
        write_whole(&folder.join(job_name), edited(&self.text, edits).as_bytes())?;
        Ok(written)
    }

    /// The edit that gives a key of a launch this value. `old` is where its value stands, if it has one.
    fn set(&self, launch: &LaunchSpec, key: &str, old: Option<Range<usize>>, value: &str) -> (Range<usize>, String) {
        if let Some(old) = old {
            return (old, value.to_owned());
        }
        let Range { start, end } = launch.module.span();
        let before = &self.text[..self.text[..start].rfind("module").unwrap_or_default()];
        let is_inline = before.trim_end().ends_with(['{', ',']);
        (end..end, format!("{}{key} = {value}", if is_inline { ", " } else { "\n" }))
    }

    /// Writes files that were made from the job into `folder`. Gives the names that they got.
    pub fn export_without_job(&self, folder: &Path, files: &[(String, String)]) -> Result<Vec<String>> {
        let mut taken = HashSet::new();
        let names: Vec<String> = files.iter().map(|(name, _)| unique(&mut taken, name)).collect();
        self.prepare_folder(folder, names.clone())?;
        write_texts(folder, &names, files)?;
        Ok(names)
    }
}

fn write_texts(folder: &Path, names: &[String], files: &[(String, String)]) -> Result<()> {
    names.iter().zip(files).try_for_each(|(name, (_, text))| write_whole(&folder.join(name), text.as_bytes()))
}

fn base_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A safe file name like `wanted`, which is then taken too.
fn unique(taken: &mut HashSet<String>, wanted: &str) -> String {
    let mut name = file_name(wanted);
    while !taken.insert(name.clone()) {
        name = format!("{}-{name}", taken.len());
    }
    name
}

/// Editing the text, rather than printing the job again, keeps its comments.
fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        result.extend([&text[done..range.start], &replacement]);
        done = range.end;
    }
    result + &text[done..]
}
