# A program looks for these, and one hit keeps a text from passing.
# An entry matches whole words in any letter case. End it with * to make it a stem.
banned_words:
  hype:
    - game-chang*
    - revolutionar*
    - best-in-class
  promises:
    - guaranteed results
    - risk-free

# The generator and the critic both get this.
checklist:
  - The first paragraph says what the reader most needs to know.
  - Every figure, name and date comes from the task.
