//! Reads the lines that `opencode run --format=json` prints, with its log among them.

use serde::Deserialize;

use super::LOG_IN;
use crate::cli::{Ending, Progress, service_failure};
use crate::{Failure, FailureKind, Reply, Usage};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    StepStart,
    Text {
        part: Text,
    },
    StepFinish {
        part: Step,
    },
    Error {
        error: Error,
    },
    /// Every release adds some.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Text {
    text: String,
}

#[derive(Deserialize)]
struct Step {
    reason: Reason,
    #[serde(default)]
    tokens: Tokens,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Reason {
    Stop,
    ToolCalls,
    Length,
    ContentFilter,
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input: u64,
    output: u64,
    reasoning: u64,
    cache: Cache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cache {
    read: u64,
    write: u64,
}

#[derive(Deserialize)]
struct Error {
    name: String,
    #[serde(default)]
    data: Cause,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cause {
    message: String,
    status_code: Option<u16>,
    response_body: Option<String>,
}

#[derive(Default)]
pub struct Reader {
    reply: Reply,
    is_whole: bool,
    /// Whether the latest request failed, so that the one under way is its retry.
    is_retrying: bool,
    /// Whether a request has begun and not finished.
    is_in_step: bool,
    /// Whether a request has been sent, and nothing has been heard of it since.
    is_unanswered: bool,
    failure: Option<Failure>,
    /// The last line that was no event.
    log: String,
}

impl Reader {
    pub fn read(&mut self, line: &[u8]) -> Progress {
        if self.failure.is_none() {
            self.failure = self.follow(line).err();
        }
        match (&self.failure, self.is_whole) {
            (Some(_), _) => Progress::Stop,
            (None, true) => Progress::Done,
            (None, false) => Progress::More,
        }
    }

    fn follow(&mut self, line: &[u8]) -> Result<(), Failure> {
        if !line.starts_with(b"{") {
            return self.read_log(String::from_utf8_lossy(line).trim());
        }
        match serde_json::from_slice(line).map_err(|_| Failure::damaged())? {
            Line::StepStart => {
                self.is_unanswered = false;
                // It logs nothing when a connection drops in mid-reply.
                if std::mem::replace(&mut self.is_in_step, true) {
                    self.allow_one_retry(Failure::network("the reply broke off"))?;
                }
                self.reply.text.clear();
                self.is_whole = false;
            }
            Line::Text { part } => self.reply.text += &part.text,
            Line::StepFinish { part } => return self.finish_step(part),
            Line::Error { error } => return Err(self.classify(error)),
            Line::Other => {}
        }
        Ok(())
    }

    fn finish_step(&mut self, Step { reason, tokens }: Step) -> Result<(), Failure> {
        let Tokens { input, output, reasoning, cache } = tokens;
        let used = |input_tokens, output_tokens| Usage { input_tokens, output_tokens };
        self.reply.usage = self.reply.usage
            + used(input, output)
            + used(cache.read, reasoning)
            + used(cache.write, 0);
        self.reply.turns += 1;
        (self.is_retrying, self.is_in_step) = (false, false);
        match reason {
            Reason::Stop => self.is_whole = true,
            Reason::ToolCalls => {}
            Reason::Length => return Err(Failure::cut_off()),
            Reason::ContentFilter => return Err(Failure::refused()),
            // It would ask again and again.
            Reason::Unknown => return Err(Failure::network("the reply broke off")),
        }
        Ok(())
    }

    fn read_log(&mut self, line: &str) -> Result<(), Failure> {
        if line.contains(" level=INFO ") || line.contains(" level=WARN ") {
            // A connection that drops before the reply begins shows only when the retry starts.
            // That one cannot be stopped in time, so it is the last.
            if line.contains(" message=stream ") && std::mem::replace(&mut self.is_unanswered, true)
            {
                return Err(Failure::network("the reply broke off"));
            }
            return Ok(());
        }
        let cause = match line.split_once(" error.error=").or(line.split_once(" error=")) {
            Some((_, fields)) => {
                let cause = fields.split_once("\" ").map_or(fields, |(cause, _)| cause);
                cause.trim_matches('"').trim_start_matches("AI_APICallError: ")
            }
            None => line,
        };
        if !cause.is_empty() {
            cause.clone_into(&mut self.log);
        }
        if line.contains(r#"message="stream error""#) {
            (self.is_in_step, self.is_unanswered) = (false, false);
            self.allow_one_retry(service_failure(None, cause, LOG_IN))?;
        }
        Ok(())
    }

    fn allow_one_retry(&mut self, failure: Failure) -> Result<(), Failure> {
        let is_final = matches!(failure.kind, FailureKind::Quota { .. });
        if std::mem::replace(&mut self.is_retrying, true) || is_final {
            Err(failure)
        } else {
            Ok(())
        }
    }

    fn classify(&self, Error { name, data }: Error) -> Failure {
        match name.as_str() {
            "ContextOverflowError" => Failure::too_long(),
            "MessageOutputLengthError" => Failure::cut_off(),
            "ContentFilterError" => Failure::refused(),
            "ProviderAuthError" => service_failure(Some(401), &data.message, LOG_IN),
            "APIError" => {
                let body = data.response_body.filter(|body| !body.is_empty());
                service_failure(data.status_code, &body.unwrap_or(data.message), LOG_IN)
            }
            // Such as an unknown model, which only the log may name.
            _ => Failure::rejected(&format!("{} {}", data.message, self.log)),
        }
    }

    pub fn finish(self, ending: Ending) -> Result<Reply, Failure> {
        let failure = match self.failure {
            None if self.is_whole => return Ok(self.reply),
            Some(failure) => failure,
            None if self.is_in_step => Failure::cut_off(),
            None => Ending { stderr: self.log, ..ending }.into_failure(),
        };
        Err(failure.costing(self.reply.usage))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = r#"{"type":"step_start"}"#;
    const TEXT: &str = r#"{"type":"text","part":{"text":"Fine"}}"#;

    fn end(reason: &str) -> String {
        let tokens = r#"{"input":1,"output":2,"reasoning":4,"cache":{"read":8,"write":16}}"#;
        format!(r#"{{"type":"step_finish","part":{{"reason":"{reason}","tokens":{tokens}}}}}"#)
    }

    fn read(lines: &[&str]) -> Result<Reply, Failure> {
        let mut reader = Reader::default();
        for line in lines {
            reader.read(line.as_bytes());
        }
        reader.finish(Ending::default())
    }

    #[test]
    fn the_reply_is_the_last_step_and_every_step_is_counted() {
        let reply = read(&[START, TEXT, &end("tool-calls"), START, TEXT, &end("stop")]).unwrap();
        let usage = Usage { input_tokens: 50, output_tokens: 12 };
        assert_eq!((&*reply.text, reply.turns, reply.usage), ("Fine", 2, usage));
    }

    #[test]
    fn an_error_without_a_cause_takes_it_from_the_log() {
        let log = r#"level=ERROR message=failed error="Model not found: a/b" cause="at stack""#;
        let error = r#"{"type":"error","error":{"name":"UnknownError","data":{"message":"Oh."}}}"#;
        let message = read(&[log, error]).unwrap_err().message;
        assert!(message.contains("(Oh. Model not found: a/b)"), "{message}");
    }

    #[test]
    fn a_request_that_is_repeated_without_a_word_is_the_last() {
        let sent = "timestamp=0 level=INFO run=1 message=stream providerID=a";
        let failed = r#"timestamp=0 level=ERROR message="stream error" error.error="Overloaded""#;
        let answer = |before: &[&str]| read(&[before, &[sent, START, TEXT, &end("stop")]].concat());
        assert_eq!(answer(&[sent]).unwrap_err().kind, FailureKind::Network);
        assert!(
            answer(&[sent, failed]).is_ok() && answer(&[sent, START, &end("tool-calls")]).is_ok()
        );
    }

    #[test]
    fn a_later_stop_does_not_mend_a_broken_reply() {
        for (line, kind) in [
            (end("length"), FailureKind::CutOff),
            (end("content-filter"), FailureKind::Refused),
            (end("unknown"), FailureKind::Network),
            (TEXT[..20].to_owned(), FailureKind::Malformed),
        ] {
            let failure = read(&[START, TEXT, &line, START, TEXT, &end("stop")]).unwrap_err();
            assert_eq!(failure.kind, kind, "{line}");
        }
        assert_eq!(read(&[START, TEXT]).unwrap_err().kind, FailureKind::CutOff);
    }
}
