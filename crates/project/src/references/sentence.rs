//! Reads one sentence for what it does to the paths in it. It knows English, and a few other words.

use super::mention::{self, Intent, Kind, Mention};

const CHANGE: &str = "adjust amend change changed changes edit edits extend fix modified modifies modify move \
    patch refactor rename rewrite update updated updates 修改 更新 编辑";
const DELETE: &str = "delete deleted deletes remove removed removes 删除";
const READ: &str = "consult existing inspect open read reads reuse review see 读取 参考";
const CREATE: &str = "create created creates new anlegen crea crear criar crie erstelle erstellen \
    neu neue nouveau nova novo nueva nuevo créer créez создать создайте 作成 新規 생성 创建 新建";
/// Shortly before a path, these may bring it into being.
const MAY_CREATE: &str = "add added adding adds become becomes build convert copy creating define export \
    extract generate generated generates implement introduce introduces make move moved moves output \
    produce produces put rename renamed renames replace replaces save split store test tests write \
    writes writing 新增 添加";
/// With one of these, the sentence does not claim that anything is there.
const HEDGES: &str = "could e.g eg example future if later may maybe might never no not optional optionally \
    repo unless upstream whether without don doesn won 不 如果 可能";
/// What may come before a verb that gives an order.
const LEAD_INS: &str = ", : ( also and finally first must next now please should then we will";
/// What may come between a verb and its paths.
const FILLERS: &str =
    ", : ( ) & + and both directory existing file files folder module old only the unused";
/// These end a verb's reach: what follows is a result, or belongs to something else.
const TURNS: &str = "as by for into so that to using when where which with - – —";
/// Just before a name, these say that the repository has it.
const EXISTING: &str = "already current existing reuse reuses reusing 现有 已有";
const DEPENDENCY: &str = "crate dependency dependencies gem installed library module package";
const LONGEST_REACH: usize = 6;

/// The English verbs that this module knows.
pub fn english_verbs() -> impl Iterator<Item = &'static str> {
    let lists = [CHANGE, DELETE, READ, MAY_CREATE, "create run"];
    lists.into_iter().flat_map(|list| list.split(' ')).filter(|verb| verb.is_ascii())
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub at: usize,
    pub is_code: bool,
}

impl<'a> Token<'a> {
    fn is_in(&self, words: &str) -> bool {
        !self.is_code && words.split(' ').any(|word| word.eq_ignore_ascii_case(self.text))
    }

    fn intent(&self) -> Option<Intent> {
        let lists = [
            (CHANGE, Intent::Change),
            (DELETE, Intent::Delete),
            (READ, Intent::Read),
            (CREATE, Intent::Create),
        ];
        lists.into_iter().find(|(words, _)| self.is_in(words)).map(|(_, intent)| intent)
    }

    /// Outside backticks, `Node.js` and `and/or` are not paths.
    fn path(&self) -> Option<Mention> {
        let path = Mention::of_path(self.text, Intent::Unstated, self.at)?;
        let is_product = self.text.ends_with(".js") && !self.text.contains(['/', '-', '_']);
        let is_plain_file = !path.is_folder && !is_product;
        (self.is_code || is_plain_file).then_some(path)
    }
}

/// What a heading, or a line such as `Modified files:`, says of the paths listed under it.
pub fn label(tokens: &[Token<'_>]) -> Option<Intent> {
    let has = |words| tokens.iter().any(|token| token.is_in(words));
    if has(CREATE) || has(MAY_CREATE) || has("proposed") {
        return Some(Intent::MayCreate);
    }
    let mut words = tokens.iter().filter(|token| !token.is_in(": file files the to be what"));
    match (words.next(), words.next()) {
        // Whatever is "changed" or "updated" may be new, unless the label speaks of files.
        (Some(word), None) if word.is_in("changes updates") && !has("file files") => None,
        (Some(word), None) if word.intent().is_some() => word.intent(),
        _ => (tokens.len() <= 6 && has("context current existing exists found today"))
            .then_some(Intent::Read),
    }
}

/// What a remark such as `# MODIFY: add a field` says of the file that it stands beside.
pub fn remark(text: &str) -> Intent {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let tokens: Vec<_> = words.map(|text| Token { text, at: 0, is_code: false }).collect();
    let says = |token: &Token| match token.intent() {
        _ if token.is_in("generated output") => Some(Intent::MayCreate),
        _ if token.is_in("enhance enhanced extended") => Some(Intent::Change),
        _ if token.is_in("removed") => Some(Intent::Doubted),
        _ if token.is_in("unchanged") => Some(Intent::Read),
        Some(Intent::Create) => Some(Intent::MayCreate),
        // "Delete a user" says what the file does, and "DELETE" what happens to it.
        intent => intent.filter(|_| {
            token.is_in("existing modify modified")
                || !token.text.contains(char::is_lowercase) && token.text == tokens[0].text
        }),
    };
    let hedged = tokens.iter().any(|token| token.is_in("if optional"));
    match tokens.iter().find_map(says) {
        Some(intent) if intent.creates() => intent,
        _ if tokens.iter().take(2).any(|token| token.text == "NEW") => Intent::MayCreate,
        _ if hedged => Intent::Doubted,
        intent => intent.unwrap_or(Intent::Unstated),
    }
}

/// A verb, and how far the sentence has gone since.
#[derive(Clone, Copy)]
struct Verb {
    intent: Intent,
    other_words: usize,
}

impl Verb {
    /// The verb that reaches past `token`.
    fn after(verb: Option<Self>, token: &Token, gives_order: bool) -> Option<Self> {
        match (token.intent(), verb) {
            (_, Some(verb)) if token.is_in(FILLERS) => Some(verb),
            (Some(intent), _) if gives_order => Some(Self { intent, other_words: 0 }),
            _ if token.is_in(TURNS) || token.is_in(MAY_CREATE) && gives_order => None,
            (_, Some(verb)) if verb.other_words < LONGEST_REACH => {
                Some(Self { other_words: verb.other_words + 1, ..verb })
            }
            _ => None,
        }
    }
}

/// A token, and what its sentence has said so far.
struct Place<'s, 'a> {
    before: &'s [Token<'a>],
    token: &'s Token<'a>,
    after: &'s [Token<'a>],
    verb: Option<Verb>,
    /// The last word that gave an order to make something, unless another order followed.
    maker: Option<&'s Token<'a>>,
    /// The sentence stands under a label such as "New files".
    listed_as_new: bool,
    hedged: bool,
}

impl Place<'_, '_> {
    fn follows(&self, count: usize, words: &str) -> bool {
        self.before.iter().rev().take(count).any(|token| token.is_in(words))
    }

    fn direct_verb(&self) -> Option<Intent> {
        self.verb.filter(|verb| verb.other_words == 0).map(|verb| verb.intent)
    }

    fn is_called_new(&self) -> bool {
        has_within(self.after, 3, CREATE) || self.follows(4, CREATE) && self.follows(4, "or /")
    }

    fn may_create(&self, path: &Mention) -> bool {
        // "Add a retry to `a.rs`" needs the file, though new tests often go in a new one.
        let adds_to = self.maker.is_some_and(|word| word.is_in("add adds"))
            && self.follows(3, "to into")
            && !mention::is_test(&path.name);
        self.listed_as_new
            || self.before.is_empty() && mention::is_test(&path.name)
            || self.maker.is_some() && !adds_to
            || self.follows(4, CREATE) && !self.follows(1, "to")
            || self.follows(2, MAY_CREATE) && !self.follows(2, "test tests") && !adds_to
    }

    fn path(&self, path: Mention) -> Mention {
        let is_place = self.follows(1, "at from in inside");
        let intent = match (self.direct_verb(), self.verb.map(|verb| verb.intent)) {
            (Some(Intent::Create), _) => Intent::Create,
            _ if self.is_called_new() => Intent::MayCreate,
            // "Remove `a.rs` from the list" leaves the file alone.
            (Some(Intent::Delete), _) if has_within(self.after, 1, "entry from import line") => {
                Intent::Doubted
            }
            (Some(intent), _) => intent,
            _ if self.follows(2, EXISTING) => Intent::Read,
            // A bare `lib.rs:30` may come from some other program's output.
            _ if path.line.is_some() && path.name.contains('/') && self.verb.is_none() => {
                Intent::Read
            }
            _ if self.may_create(&path) => Intent::MayCreate,
            (_, Some(Intent::Change | Intent::Delete)) if is_place => Intent::Change,
            (_, Some(Intent::Read)) if is_place => Intent::Read,
            _ if has_within(self.after, 3, "deleted gone removed untracked") => Intent::Doubted,
            _ if self.follows(2, "deleted former old removed untracked") => Intent::Doubted,
            _ => Intent::Unstated,
        };
        // A doubt further off is about something else, where nothing is claimed of the path.
        let is_far = intent == Intent::Unstated
            && !self.follows(8, HEDGES)
            && !has_within(self.after, 4, HEDGES);
        let intent = if is_far { intent } else { self.softened(intent) };
        let line = path.line.filter(|_| intent != Intent::Unstated || path.name.contains('/'));
        Mention { intent, line, is_direct: self.direct_verb().is_some(), ..path }
    }

    fn softened(&self, intent: Intent) -> Intent {
        if self.hedged && !intent.creates() { Intent::Doubted } else { intent }
    }

    /// A symbol or a dependency, where the plan says that it exists or that it is new.
    fn name(&self) -> Option<Mention> {
        let Token { text, at, .. } = *self.token;
        let is_dependency = (self.follows(2, DEPENDENCY) || has_within(self.after, 3, DEPENDENCY))
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "@/._-".contains(c));
        let symbol = mention::symbol(text).map(|name| (Kind::Symbol, name));
        let (kind, name) = symbol.or(is_dependency.then_some((Kind::Dependency, text)))?;
        let is_edited = matches!(self.direct_verb(), Some(Intent::Change | Intent::Delete));
        let calls_existing = self.follows(1, EXISTING)
            || self.follows(2, EXISTING)
                && self.follows(
                    1,
                    &format!("the {DEPENDENCY} class function helper method type uses has"),
                )
            || has_within(self.after, 3, "already") && !has_within(self.after, 3, HEDGES);
        let intent = match calls_existing || is_edited && kind == Kind::Symbol {
            _ if self.is_called_new() => Intent::MayCreate,
            true => self.softened(Intent::Read),
            false if self.maker.is_some() || self.follows(2, "new to as") => Intent::MayCreate,
            false => return None,
        };
        Some(Mention::new(kind, name, intent, at))
    }

    fn commands(&self) -> impl Iterator<Item = Mention> {
        let is_added = self
            .maker
            .is_some_and(|word| word.is_in(CREATE) || word.is_in("add adds define introduce"))
            || self.follows(2, CREATE);
        let intent = if is_added { Intent::MayCreate } else { self.softened(Intent::Run) };
        let Token { text, at, .. } = *self.token;
        mention::commands(text).map(move |(kind, name)| Mention::new(kind, name, intent, at))
    }
}

/// `inherited` is the [`label`] above the sentence. It applies to the paths that open it.
pub fn read(tokens: &[Token], inherited: Option<Intent>, found: &mut Vec<Mention>) {
    let has = |words| tokens.iter().any(|token| token.is_in(words));
    let listed_as_new = inherited == Some(Intent::MayCreate);
    let start = tokens.first().map_or(0, |token| token.at);
    let mut may_add_any = |kind| found.push(Mention::new(kind, "", Intent::MayCreate, start));
    if has("script scripts") && (listed_as_new || has(CREATE) || has(MAY_CREATE)) {
        may_add_any(Kind::Script);
    }
    if has("target targets") && (has(CREATE) || has("add adds")) {
        may_add_any(Kind::MakeTarget);
    }
    if has("scaffold") || tokens.iter().any(|t| t.is_code && mention::runs_generator(t.text)) {
        may_add_any(Kind::Path);
    }
    // Most sentences name nothing.
    if !tokens.iter().any(|token| token.is_code || token.text.contains(['/', '.'])) {
        return;
    }
    let stated = inherited.filter(|_| !listed_as_new);
    let (mut verb, mut maker) = (stated.map(|intent| Verb { intent, other_words: 0 }), None);
    for (i, (token, hedged)) in tokens.iter().zip(hedged(tokens)).enumerate() {
        let (before, after) = (&tokens[..i], &tokens[i + 1..]);
        let place = Place { before, token, after, verb, maker, listed_as_new, hedged };
        if let Some(path) = token.path() {
            found.push(place.path(path));
            continue;
        }
        if token.is_code {
            found.extend(place.commands().chain(place.name()));
            if !hedged {
                super::code::read_span(token.text, token.at, found);
            }
        }
        let is_marker = |word: &Token| !word.text.contains(char::is_lowercase) && !word.is_code;
        let gives_order = before.last().is_none_or(|word| word.is_in(LEAD_INS) || is_marker(word))
            || !token.text.is_ascii();
        if token.is_in(CREATE) || token.is_in(MAY_CREATE) && (gives_order || place.follows(1, "to"))
        {
            maker = Some(token);
        } else if gives_order && token.intent().is_some() || token.is_in("run") {
            maker = None;
        }
        verb = Verb::after(verb, token, gives_order);
    }
}

/// For each token, whether a hedge comes anywhere before it, or after it in the same clause.
fn hedged(tokens: &[Token<'_>]) -> Vec<bool> {
    let first = tokens.iter().position(|token| token.is_in(HEDGES)).unwrap_or(tokens.len());
    let mut hedged = vec![true; tokens.len()];
    let mut follows = first < tokens.len();
    for (token, hedged) in tokens[..first].iter().zip(&mut hedged[..first]).rev() {
        follows &= !token.is_in(TURNS);
        *hedged = follows;
    }
    hedged
}

fn has_within(tokens: &[Token<'_>], count: usize, words: &str) -> bool {
    tokens
        .iter()
        .take(count)
        .take_while(|token| !token.is_in(", and then"))
        .any(|token| token.is_in(words))
}

/// The known word that `text` starts with, in Chinese, which has no spaces to mark it.
pub fn unspaced_word(text: &str) -> Option<&str> {
    let lists = [CHANGE, DELETE, READ, CREATE, MAY_CREATE, HEDGES, EXISTING];
    let mut known =
        lists.into_iter().flat_map(|words| words.rsplit(' ').take_while(|word| !word.is_ascii()));
    known.find(|word| text.starts_with(word)).map(|word| &text[..word.len()])
}
