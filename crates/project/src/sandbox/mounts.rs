//! What a sandbox sees of this machine: the system's programs, toolchains and installed
//! dependencies, all read-only. Nothing in the tree under review can add to it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Error, TreeCopy, home};

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /opt/hostedtoolcache";
/// The rest of /etc may hold a registry's token or, for root, the machine's keys.
const IN_ETC: &str = "alternatives group hosts ld.so.cache ld.so.conf ld.so.conf.d localtime \
    mime.types nsswitch.conf os-release passwd protocols services ssl/certs ssl/openssl.cnf";
/// By subfolder, since tokens are kept beside them.
const IN_HOME: &str = ".asdf/installs .bun/bin .cargo/bin .cargo/registry .deno/bin \
    .local/share/fnm/node-versions .local/share/mise/installs .local/share/uv/python \
    .nvm/versions .pyenv .rbenv .rustup .volta/tools go/pkg/mod";
const ENVIRONMENTS: [&str; 2] = [".venv", "venv"];
/// Bubblewrap takes at most 9,000 arguments, and slows down long before.
const MOST_PACKAGES: usize = 1000;

enum Mount {
    ReadOnly,
    Link(PathBuf),
    Empty,
}

pub(super) struct Mounts {
    shown: BTreeSet<PathBuf>,
    /// The user's PATH, less the folders that are not shown.
    search_path: Vec<PathBuf>,
}

pub(super) fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

/// Whether it is there, and no link leads to it. A change can add a link to anywhere.
fn is_real_folder(path: &Path) -> bool {
    path.is_dir() && path.canonicalize().is_ok_and(|real| real == path)
}

impl Mounts {
    pub fn of_this_user(root: &Path, chosen: &[String]) -> Result<Self, Error> {
        let home = home();
        let under = |folder: &Path, names: &str| {
            names.split_whitespace().map(|name| folder.join(name)).collect::<Vec<_>>()
        };
        let known =
            [under("/".as_ref(), SYSTEM), under("/etc".as_ref(), IN_ETC), under(&home, IN_HOME)];
        let mut shown: BTreeSet<_> =
            known.concat().into_iter().filter(|path| path.exists()).collect();
        let holds_private = |path: &Path| {
            let real = path.canonicalize().unwrap_or(path.into());
            [&*home, root]
                .iter()
                .any(|own| own.canonicalize().is_ok_and(|own| own.starts_with(&real)))
        };
        let mut search_path = search_path();
        let is_environment = |folder: &&Path| {
            (folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir())
                && (!folder.starts_with(root) || is_real_folder(folder))
                && !holds_private(folder)
        };
        let parents = search_path.iter().filter_map(|folder| folder.parent());
        shown.extend(parents.filter(is_environment).map(PathBuf::from));
        for name in chosen {
            let path = name.strip_prefix("~/").map_or(name.into(), |rest| home.join(rest));
            let problem = match () {
                () if !path.is_absolute() => "must start with / or ~/",
                () if !path.exists() => "does not exist",
                () if holds_private(&path) => {
                    "holds your home folder or the repository; name a folder inside it"
                }
                () => {
                    shown.insert(path);
                    continue;
                }
            };
            return Err(Error::Mount(name.clone(), problem));
        }
        search_path.retain(|folder| {
            folder.starts_with(root) || shown.iter().any(|path| folder.starts_with(path))
        });
        let own = ENVIRONMENTS.map(|name| root.join(name).join("bin"));
        let last =
            own.into_iter().chain([root.join("node_modules/.bin")]).filter(|path| path.is_dir());
        search_path.splice(0..0, last);
        search_path.extend(["/usr/bin", "/bin"].map(PathBuf::from));
        Ok(Self { shown, search_path })
    }

    /// The whole environment, but for the witness's path.
    pub fn variables(&self) -> [(&'static str, OsString); 6] {
        [
            ("PATH", env::join_paths(&self.search_path).unwrap_or("/usr/bin:/bin".into())),
            ("HOME", home().into()),
            ("LANG", "C.UTF-8".into()),
            ("NO_COLOR", "1".into()),
            ("CI", "1".into()),
            ("CARGO_NET_OFFLINE", "true".into()),
        ]
    }

    /// A folder comes before what is mounted inside it.
    pub fn arguments(&self, root: &Path, tree: &TreeCopy, disk_bytes: u64) -> Vec<OsString> {
        let mut mounts = dependencies(root, tree);
        mounts.extend(self.shown.iter().map(|path| (path.clone(), Mount::ReadOnly)));
        mounts.extend(["/tmp".into(), home(), root.into()].map(|path| (path, Mount::Empty)));
        let words = |(path, mount): (PathBuf, Mount)| -> Vec<OsString> {
            match mount {
                Mount::ReadOnly => vec!["--ro-bind".into(), path.clone().into(), path.into()],
                Mount::Link(target) => vec!["--symlink".into(), target.into(), path.into()],
                Mount::Empty => {
                    vec![
                        "--size".into(),
                        disk_bytes.to_string().into(),
                        "--tmpfs".into(),
                        path.into(),
                    ]
                }
            }
        };
        mounts.into_iter().flat_map(words).collect()
    }
}

/// The checkout's installed dependencies, beside any folder of the tree.
fn dependencies(root: &Path, tree: &TreeCopy) -> BTreeMap<PathBuf, Mount> {
    let folders: BTreeSet<_> =
        tree.paths().flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
    let installed = |name: &'static str| {
        let paths = folders.iter().map(move |folder| folder.join(name));
        let untracked = paths.filter(|path| tree.folder().join(path).symlink_metadata().is_err());
        untracked.map(|path| root.join(path)).filter(|path| is_real_folder(path))
    };
    let environments = ENVIRONMENTS.into_iter().flat_map(installed);
    let mut mounts: BTreeMap<_, _> = environments.map(|path| (path, Mount::ReadOnly)).collect();
    for modules in installed("node_modules") {
        // Test runners write caches into this folder, so each package is mounted by itself.
        let is_cache = |entry: &fs::DirEntry| {
            let name = entry.file_name();
            name == ".cache" || name.as_encoded_bytes().starts_with(b".vite")
        };
        let entries = fs::read_dir(&modules).into_iter().flatten().flatten();
        let packages: Vec<_> =
            entries.filter(|entry| !is_cache(entry)).map(|entry| entry.path()).collect();
        if mounts.len() + packages.len() > MOST_PACKAGES {
            mounts.insert(modules, Mount::ReadOnly);
            continue;
        }
        for package in packages {
            let mount = package.read_link().map_or(Mount::ReadOnly, Mount::Link);
            mounts.insert(package, mount);
        }
    }
    mounts
}
