//! What each tool takes and does. No argument runs a command, chooses who is sent the text, or
//! reads outside the project, since a server is not held by its agent's sandbox.

use std::path::{Path, PathBuf};

use project::dirs::project_root;
use project::text::{self, Limit};
use schemars::JsonSchema;
use serde::Deserialize;
use verdict::{ArtifactType, Document, Profile};

use engine::brief::{ReplyBrief, ReviewBrief, WeighBrief};
use engine::doctor::{self, Diagnosis};
use engine::review::{self, Instructions};
use engine::target::{GitRevision, Selection, Subject, Target};
use engine::{Error, Options, Session, reply, weigh};

/// About 3,000 tokens of English, and under 10,000 of any script.
const RESULT_BYTES: usize = 12_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(transform = without_defaults)]
pub struct Review {
    /// Files or folders in the project, as one artifact. With base, staged or commit, they narrow the change.
    files: Vec<PathBuf>,
    /// The artifact itself, in place of files.
    text: Option<String>,
    /// A name for the text. Use it again for the next version, to learn what was fixed.
    name: Option<String>,
    /// Review all changes since this git ref, uncommitted ones included.
    base: Option<String>,
    /// Review the staged changes.
    staged: bool,
    /// Review one commit, or a range A..B.
    commit: Option<String>,
    /// Detected if left out.
    #[serde(rename = "type")]
    kind: Option<ArtifactType>,
    /// The user's request in their own words, which the artifact must answer.
    request: Option<String>,
    /// In place of request, a file or folder that it must answer, such as the plan for a change.
    against: Option<PathBuf>,
    /// Files of background, which are not reviewed.
    context: Vec<PathBuf>,
    /// What to look at especially.
    focus: Option<String>,
    /// A folder in the project to work in, such as a git worktree.
    folder: Option<PathBuf>,
    /// The user's language, if it is not English.
    lang: Option<String>,
    /// Use deep only when asked.
    profile: Option<Profile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = without_defaults)]
pub struct Reply {
    /// The finding's key.
    key: String,
    /// A question, or where to find what answers it.
    text: String,
    /// Files in the project that the verifier may quote.
    #[serde(default)]
    context: Vec<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = without_defaults)]
pub struct Weigh {
    question: String,
    /// From 2 to 26, each described as fairly as the others.
    options: Vec<String>,
    /// What voters need to know. They cannot see the conversation.
    context: Option<String>,
    /// What to judge by.
    #[serde(default)]
    criteria: Vec<String>,
    /// What every option must keep to.
    #[serde(default)]
    constraints: Vec<String>,
    /// The user's language, if it is not English.
    lang: Option<String>,
    /// Use deep only when asked.
    profile: Option<Profile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("properties" = {}))]
pub struct Doctor {}

/// They are all empty, and would only cost tokens.
fn without_defaults(schema: &mut schemars::Schema) {
    let properties = schema.get_mut("properties").and_then(|all| all.as_object_mut());
    for property in properties.into_iter().flat_map(|all| all.values_mut()) {
        property.as_object_mut().map(|property| property.shift_remove("default"));
    }
}

/// Some models fill in every argument, with an empty string for those that they do not want.
fn given<T: AsRef<std::ffi::OsStr>>(argument: Option<T>) -> Option<T> {
    argument.filter(|value| !value.as_ref().is_empty())
}

/// The server's own flags beat these.
fn adjust(
    options: &mut Options,
    lang: Option<String>,
    profile: Option<Profile>,
) -> Result<(), Error> {
    let lang = given(lang).map(|lang| lang.parse()).transpose().map_err(Error::input)?;
    options.flags.lang = options.flags.lang.take().or(lang);
    options.flags.profile = options.flags.profile.or(profile);
    Ok(())
}

fn start_folder(options: &Options) -> Result<PathBuf, Error> {
    options.cwd.clone().unwrap_or(".".into()).canonicalize().map_err(Error::input)
}

/// Fails unless it is a file or folder under `root`, wherever its links lead.
fn confine(path: &Path, cwd: &Path, root: &Path) -> Result<PathBuf, Error> {
    let fail = |why: &str| Err(Error::input(format!("{}: {why}", path.display())));
    match cwd.join(path).canonicalize() {
        Ok(real) if !real.starts_with(root) => fail(&format!(
            "this is outside the project, {}; pass its content as text or request",
            root.display()
        )),
        Ok(real) if path != Path::new("-") && (real.is_file() || real.is_dir()) => Ok(real),
        _ => fail(&format!("no such file in {}; check the path", cwd.display())),
    }
}

fn decoded(name: &str, content: &str) -> Result<String, Error> {
    text::from_string(content, name, Limit::ARTIFACT).map_err(Error::input)
}

impl Review {
    pub const ABOUT: &str = "Has other model families attack a plan, spec, decision or diff, and \
        returns one verdict with quoted findings. Give files, text, base, staged or commit. After \
        fixing findings, call it again in the same way. About five model calls; unchanged text is free.";

    fn revision(&self) -> Result<Option<GitRevision>, Error> {
        let named = [
            given(self.base.clone()).map(GitRevision::Base),
            self.staged.then_some(GitRevision::Staged),
            given(self.commit.clone()).map(GitRevision::Commit),
        ];
        let mut named = named.into_iter().flatten();
        match (named.next(), named.next()) {
            (first, None) => Ok(first),
            _ => Err(Error::input("give only one of base, staged and commit")),
        }
    }

    pub async fn run(self, mut options: Options) -> Result<Option<ReviewBrief>, Error> {
        let revision = self.revision()?;
        let start = start_folder(&options)?;
        let root = project_root(&start);
        let cwd = given(self.folder).map_or(Ok(start.clone()), |f| confine(&f, &start, &root))?;
        let selection = match (given(self.text), &self.files[..], revision) {
            (None, paths, Some(revision)) => Selection::Change { revision, paths: paths.to_vec() },
            (None, files @ [_, ..], None) => {
                files.iter().try_for_each(|path| confine(path, &cwd, &root).map(drop))?;
                Target::read(files, &cwd, std::io::empty())?.into()
            }
            (Some(text), [], None) => {
                let name = given(self.name).unwrap_or("text".into());
                let subject =
                    Subject::TextInFolder { folder: cwd.display().to_string(), name: name.clone() };
                Target::text_of(subject, &name, decoded(&name, &text)?).into()
            }
            _ => return Err(Error::input("give one of files, text, base, staged and commit")),
        };
        let focus = given(self.focus);
        let mut instructions = Instructions { kind: self.kind, focus, ..Instructions::default() };
        match (given(self.request), given(self.against)) {
            (None, None) => {}
            (Some(text), None) => {
                instructions.against.push(Document::new("request", decoded("request", &text)?));
            }
            (None, Some(path)) => {
                confine(&path, &cwd, &root)?;
                instructions.read_against(&[path], &cwd, std::io::empty())?;
            }
            _ => return Err(Error::input("give either a request or against, but not both")),
        }
        self.context.iter().try_for_each(|path| confine(path, &cwd, &root).map(drop))?;
        instructions.read_context(&self.context, &cwd)?;

        adjust(&mut options, self.lang, self.profile)?;
        let options = Options { cwd: Some(cwd), ..options };
        let (session, request) = selection.resolve(instructions, options, Session::hosted).await?;
        if request.has_nothing_to_review() {
            return Err(Error::input(format!(
                "nothing to review: there are no {}",
                request.target.name
            )));
        }
        Ok(ReviewBrief::new(&review::run(&session, &request).await?, &session, RESULT_BYTES))
    }
}

impl Reply {
    pub const ABOUT: &str = "Asks about a finding, or points at the text or code that answers it. \
        Only a checked quote moves it, never your word, and repeating does not help. One model call.";

    pub async fn run(self, options: Options) -> Result<Option<ReplyBrief>, Error> {
        let cwd = start_folder(&options)?;
        let root = project_root(&cwd);
        self.context.iter().try_for_each(|path| confine(path, &cwd, &root).map(drop))?;
        let request = reply::Request { key: self.key, words: self.text, context: self.context };
        Ok(ReplyBrief::new(&reply::run(request, options, Session::hosted).await?))
    }
}

impl Weigh {
    pub const ABOUT: &str = "Puts options to a blind vote of several model families, and returns \
        a recommendation, its reasons and the strongest dissent. About four model calls.";

    pub async fn run(self, mut options: Options) -> Result<Option<WeighBrief>, Error> {
        let mut request = weigh::Request::new(&self.question, self.options);
        request.brief.context.extend(given(self.context));
        (request.brief.criteria, request.brief.constraints) = (self.criteria, self.constraints);
        adjust(&mut options, self.lang, self.profile)?;
        let session = Session::hosted(options).await?;
        Ok(WeighBrief::new(&weigh::run(&session, &request).await?, &session, RESULT_BYTES))
    }
}

impl Doctor {
    pub const ABOUT: &str =
        "Says which model backends are ready, and how the user can fix the rest. It is free.";

    pub async fn run(self, options: Options) -> Result<Diagnosis, Error> {
        doctor::run(&Session::hosted(options).await?, None, false).await
    }
}
