name: proofreader
description: Finds wording that misleads the reader
aliases: [proofread]
tags: [ambiguous_wording, inconsistent_term, wrong_reference, typo]
prompt: |
  Read it as a proofreader: for you, wording is in scope. Look for sentences with two readings,
  one thing under two names, figures and dates that disagree, references to a step or section
  that is not there, leftover placeholders, and slips of spelling or grammar. A slip is low,
  unless a reader who took it at its word would do the wrong thing.
