//! A batch file.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::Path;

use project::text::{self, Limit};
use project::yaml;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Mode, Request};
use crate::Error;
use project::yaml::Shape;

type Entry = Shape<IgnoredAny, Task>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    tasks: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Task {
    id: Option<String>,
    task: String,
    #[serde(alias = "department")]
    dept: Option<String>,
    rounds: Option<NonZeroUsize>,
    mode: Option<String>,
}

/// Reads a YAML or JSON list of tasks. What a task leaves out, it takes from `defaults`.
pub fn read_tasks(path: &Path, defaults: &Request) -> Result<Vec<Request>, Error> {
    let name = path.display().to_string();
    let text = text::read_file(path, Limit::DATA).map_err(Error::input)?;
    let entries = match yaml::parse(&text, &name).map_err(Error::input)? {
        Some(Shape::List(tasks) | Shape::Map(File { tasks })) if !tasks.is_empty() => tasks,
        _ => {
            return Err(Error::input(format!(
                "{name}: it has no tasks; list them as `- task: TEXT`"
            )));
        }
    };
    let mut ids = HashSet::new();
    let request = |(number, entry): (usize, Entry)| {
        let blame = |fault: String| Error::input(format!("{name}: task {number}: {fault}"));
        let Task { id, task, dept, rounds, mode } = match entry {
            Shape::Text(task) => Task { task, ..Task::default() },
            Shape::Map(task) => task,
            Shape::Null | Shape::Typed | Shape::List(_) => {
                return Err(blame("write it as `- task: TEXT`".into()));
            }
        };
        let id = id.unwrap_or_else(|| number.to_string());
        if !ids.insert(id.clone()) {
            return Err(blame(format!("another task has the id `{id}`; change one")));
        }
        let mode = mode.map(|mode| mode.parse::<Mode>()).transpose();
        Ok(Request {
            id,
            task,
            department: dept.or_else(|| defaults.department.clone()),
            rounds: rounds.unwrap_or(defaults.rounds),
            mode: mode.map_err(|error| blame(format!("mode {error}")))?.or(defaults.mode),
            roles: defaults.roles.clone(),
        })
    };
    (1..).zip(entries).map(request).collect()
}
