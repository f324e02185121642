# challenge-plans solve --batch examples/tasks.yaml
tasks:
  - id: launch-note
    dept: marketing
    task: |
      Write a launch note of 120 words for offline mode in our notes app.
      It ships on 3 March, costs nothing extra, and does not yet cover attachments.
  - id: outage
    task: Apologise for the 40 minutes in which checkout failed on Monday. No order was lost.
    rounds: 2
  - Write three lines that ask the team to book their summer leave by 1 May.
