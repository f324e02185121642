"""Hostile text in every field, as GitHub's own Markdown parser reads it."""

import json
import re
from collections import Counter
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from support import EVERY_FIELD, HOSTILE, OPTIONS, Case

# That parser gives up on a span after 80 backticks, and on a fence after 255.
LONG_RUNS = [f"{'`' * n} <img src=x> @bob\n{'`' * n}\n# h" for n in (80, 300)]
# What GitHub makes of the text outside code, after parsing.
ACTIVE = r"(?<!\w)@\w[\w-]*|#\d|GH-\d|:\w*_check\w*:|[✓✅]"


class Page(HTMLParser):
    """Counts the tags other than code, and the active text."""

    def __init__(self, markdown):
        super().__init__()
        self.found, self.in_code = Counter(), False
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options))

    def handle_starttag(self, tag, attributes):
        self.in_code = tag == "code"
        self.found.update({tag} - {"code"})

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_comment(self, text):
        self.found["comment"] += 1

    def handle_data(self, text):
        self.found.update(re.findall("[✓✅]" if self.in_code else ACTIVE, text))


def strings(value):
    if isinstance(value, str):
        return {value}
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return set().union(*map(strings, items))


def replaced(value, chosen, text):
    if isinstance(value, dict):
        return {key: replaced(item, chosen, text) for key, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, chosen, text) for item in value]
    return text if isinstance(value, str) and value in chosen else value


class Markdown(Case):
    def reports(self, record):
        """The `markdown` and `comment` sinks and the job summary, or None for no valid record."""
        self.write("run.json", json.dumps(record))
        files = [self.write(name, "") for name in ("plain.md", "comment.md", "summary.md")]
        words = "history show run.json --sink=github --output=markdown=plain.md --output=comment=comment.md"
        self.cli(*words.split(), code=None, GITHUB_STEP_SUMMARY="summary.md")
        texts = [file.read_text() for file in files]
        return texts if all(texts) else None

    def check(self, record, at_least, kept=frozenset()):
        honest = [Page(report).found for report in self.reports(record)]
        self.assertFalse([text for found in honest[1:] for text in found if text.startswith("@")])
        free = [text for text in strings(record) if self.reports(replaced(record, {text}, "any text"))]
        self.assertGreater(len(free), at_least)
        # Each field alone, and then all at once, since two fields on a line could work together.
        cases = [({text}, " ".join(HOSTILE)) for text in free]
        cases += [(set(free), text) for text in [*HOSTILE, *LONG_RUNS, "`", "a\\", "bob", ""]]
        for chosen, text in cases:
            for report, allowed in zip(self.reports(replaced(record, chosen, text)) or [], honest):
                self.assertEqual(set(Page(report).found - allowed) - kept, set(), report)

    def test_no_field_of_a_review_adds_markup_a_mention_or_a_tick(self):
        self.check(json.loads(EVERY_FIELD.read_text()), 70)

    def test_nor_does_one_of_a_vote(self):
        self.log_in()
        self.cli("weigh", self.write("options.yaml", OPTIONS))
        self.check(json.loads(self.cli("history", "export")) | {"calls": []}, 10)

    def test_nor_does_one_of_an_answer_or_a_draft(self):
        self.log_in()
        # An answer keeps its paragraphs, lists, emphasis, tables and code.
        layout = set("p br ul ol li em strong del pre blockquote table thead tbody tr th td".split())
        for words, kept in (["ask", "Which queue?"], layout), (["solve", "--task=Announce the move"], set()):
            self.cli(*words, code=None)
            self.check(json.loads(self.cli("history", "export")) | {"calls": []}, 4, kept)

    def test_the_parser_would_notice(self):
        self.assertLessEqual({"h1", "img", "a", "@bob", "✓"}, set(Page("\n\n".join(HOSTILE).replace("<!--", "")).found))

    def test_a_report_that_was_cut_inside_a_block_leaves_nothing_open(self):
        record = json.loads(EVERY_FIELD.read_text())
        record["outcome"]["review"]["checks"][0]["output_tail"] = "\n".join(HOSTILE * 500)
        _, comment, _ = self.reports(record)
        self.assertLess(len(comment), 65_536)
        self.assertLessEqual(set(Page(comment).found), {"h1", "h2", "p", "ul", "li", "pre", "em", "strong", "✓"})
        self.assertIn("<strong>This report was cut", cmarkgfm.github_flavored_markdown_to_html(comment))
