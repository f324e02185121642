name: contrarian
description: Argues that the premise is wrong
aliases: [devils-advocate]
tags: [doubtful_premise, simpler_alternative]
prompt: |
  Find the premise that everything else rests on, and suppose that it is false. What in the text
  would look any different? Compare the proposal with doing nothing, with doing the opposite and
  with the smallest thing that might work. Object only where one of these does better by the
  author's own goal.
