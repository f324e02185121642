//! Reads one sentence for what it does to the paths in it. It knows English, and a little Chinese.

use super::mention::{self, Intent, Mention, Target};

const CHANGE: &str = "adjust amend change changed changes edit edits extend fix modified modifies modify move \
    patch refactor rename rewrite update updated updates 修改 更新 编辑";
const DELETE: &str = "delete deleted deletes remove removed removes 删除";
const READ: &str = "consult existing inspect open read reads reuse review see 读取 参考";
const CREATE: &str = "create created creates new 创建 新建";
/// Anywhere in a sentence, these may bring a path into being.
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
const LONGEST_REACH: usize = 6;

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
    fn path(&self) -> Option<(&'a str, Option<usize>)> {
        let is_marked = self.is_code || self.text.contains('/') && !self.text.ends_with('/');
        is_marked.then(|| mention::path(self.text))?
    }
}

/// What a heading, or a line such as `Modified files:`, says of the paths listed under it.
pub fn label(tokens: &[Token<'_>]) -> Option<Intent> {
    let has = |words| tokens.iter().any(|token| token.is_in(words));
    if has(CREATE) || has(MAY_CREATE) || has("layout proposed structure") {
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

/// A verb, and how far the sentence has gone since.
#[derive(Clone, Copy)]
struct Verb {
    intent: Intent,
    other_words: usize,
}

/// `inherited` is the [`label`] above the sentence. It applies to the paths that open it.
pub fn read<'a>(tokens: &[Token<'a>], inherited: Option<Intent>, found: &mut Vec<Mention<'a>>) {
    let has = |words| tokens.iter().any(|token| token.is_in(words));
    // Most sentences name nothing.
    if !tokens.iter().any(|token| token.is_code || token.text.contains('/'))
        && !has("script scripts scaffold")
    {
        return;
    }
    let says_new = has(CREATE);
    let may_create = says_new || has(MAY_CREATE) || inherited == Some(Intent::MayCreate);
    let start = tokens.first().map_or(0, |token| token.at);
    if may_create && has("script scripts") {
        found.push(Mention::new(Target::AnyScript, Intent::MayCreate, start));
    }
    if has("scaffold")
        || tokens.iter().any(|token| token.is_code && mention::runs_generator(token.text))
    {
        found.push(Mention::new(Target::AnyFile, Intent::MayCreate, start));
    }

    let mut verb = inherited.map(|intent| Verb { intent, other_words: 0 });
    let mut adding = false;
    for (i, (token, hedged)) in tokens.iter().zip(hedged(tokens)).enumerate() {
        let before = i.checked_sub(1).map(|i| &tokens[i]);
        let after = &tokens[i + 1..];
        if let Some((path, line)) = token.path() {
            let is_direct = verb.is_some_and(|verb| verb.other_words == 0);
            let is_place = before.is_some_and(|word| word.is_in("at from in inside"));
            // As in "`a.rs` (new)" and "create or update `a.rs`".
            let marked_new =
                says_new && (has_within(after, 3, CREATE) || has_within_last(&tokens[..i], "or /"));
            let intent = match verb.map(|verb| verb.intent) {
                Some(Intent::Create) if is_direct => Some(Intent::Create),
                _ if marked_new => None,
                // "Remove `a.rs` from the list" leaves the file alone.
                Some(Intent::Delete)
                    if is_direct && has_within(after, 1, "entry from import line") =>
                {
                    None
                }
                Some(intent) if is_direct => Some(intent),
                Some(Intent::Change | Intent::Delete) if is_place && !says_new => {
                    Some(Intent::Change)
                }
                Some(Intent::Read) if is_place && !may_create => Some(Intent::Read),
                // A bare `lib.rs:30` may come from some other program's output.
                _ => line.filter(|_| path.contains('/')).map(|_| Intent::Read),
            };
            let intent = intent.filter(|intent| !hedged || intent.verb().is_none());
            if let Some(intent) = intent.or(may_create.then_some(Intent::MayCreate)) {
                found.push(Mention {
                    line,
                    is_direct,
                    ..Mention::new(Target::Path(path), intent, token.at)
                });
            }
            continue;
        }
        if token.is_code {
            let intent = if adding || hedged { Intent::MayCreate } else { Intent::Run };
            found.extend(
                mention::scripts(token.text)
                    .map(|name| Mention::new(Target::Script(name), intent, token.at)),
            );
        }
        adding = (adding || token.is_in(CREATE) || token.is_in("add adds define introduce"))
            && !token.is_in("run");
        let gives_order = before.is_none_or(|word| word.is_in(LEAD_INS)) || !token.text.is_ascii();
        verb = match (token.intent(), verb) {
            (_, Some(verb)) if token.is_in(FILLERS) => Some(verb),
            (Some(intent), _) if gives_order => Some(Verb { intent, other_words: 0 }),
            _ if token.is_in(TURNS) || token.is_in(MAY_CREATE) && gives_order => None,
            (_, Some(verb)) if verb.other_words < LONGEST_REACH => {
                Some(Verb { other_words: verb.other_words + 1, ..verb })
            }
            _ => None,
        };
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

fn has_within_last(tokens: &[Token<'_>], words: &str) -> bool {
    tokens.iter().rev().take(4).any(|token| token.is_in(words))
}

/// The known word that `text` starts with, in Chinese, which has no spaces to mark it.
pub fn unspaced_word(text: &str) -> Option<&str> {
    let lists = [CHANGE, DELETE, READ, CREATE, MAY_CREATE, HEDGES];
    let mut known =
        lists.into_iter().flat_map(|words| words.rsplit(' ').take_while(|word| !word.is_ascii()));
    known.find(|word| text.starts_with(word)).map(|word| &text[..word.len()])
}
