# Findings that were dismissed with `challenge-plans dismiss`. Commit this file.
# An entry lapses when the text that it quotes changes.
- key: h51raz
  reason: Finance agreed to two hours
  date: "2027-01-01"
  objections:
  - title: The outage is too long
    failure: Customers cannot pay for eight times the allowed pause.
    tag: irreversibility_or_high_cost
    quotes:
    - file: plan.md
      line: 6
      text: Stop checkout for two hours
