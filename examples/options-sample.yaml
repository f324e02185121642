# yaml-language-server: $schema=../schemas/options.schema.json
question: Which queue should carry our order events?
context: |
  We are four developers, and our services run on AWS with one Postgres database.
  The peak is 40 orders a minute, and may grow tenfold in two years.
criteria:
  - Little work to run
  - Failed events are easy to find and retry
constraints:
  - No new servers to look after
  - No order event may be lost
options:
  - id: kafka
    text: Run Kafka on three servers of our own
  - id: sqs
    text: Amazon SQS, with a dead-letter queue
  - id: postgres
    text: A jobs table in Postgres, written in the order's own transaction
