# Settings for blpd. SIGHUP reloads them.

# The Unix socket to listen on, unless systemd passes one.
# Takes a path. A change needs a restart.
socket: 'blpd.sock'

# The SQLite database. It is created if it does not exist.
# Takes a path. A change needs a restart.
database: 'blpd.db'

# The least important messages to log.
# Takes error, warning, notice or info.
log_level: info

# The anomaly types to learn, each with its own labels. With none, there is one: default.
# Takes a list of names. A change needs a restart.
detectors: ''

# approved serves the approved model once there is one; latest always the live one.
# Takes approved or latest.
serve: approved

learner:
  # guarded admits a field once it has won the shuffle bet; greedy climbs likelihood.
  # Takes guarded or greedy.
  admission: guarded

  # The chance of ever admitting any redundant field.
  # Takes a number above 0 and at most 1.
  alpha: 0.05

  # binary tables hold only 0 and 1, and allow one clause.
  # Takes real or binary.
  cpt: real

  # A charge for size: soft is 2 nats a literal, mdl the description length.
  # Takes none, soft or mdl.
  penalty: none

  # The share of the log loss that a literal must save to enter and to stay.
  # Takes a number from 0 to 1.
  min_gain: 0.0005

  # Most literals in a body. 0 means the language's limit, 64.
  # Takes a whole number from 0 to 64.
  max_body: 3

  # Most learned clauses.
  # Takes a whole number from 1 to 256.
  max_clauses: 24

  # Most fields to learn from at once. Each takes about 160 KiB.
  # Takes a whole number from 1 to 65536.
  max_fields: 1024

  # Most links between a situation and an entity that a clause reads.
  # Takes a whole number from 0 to 8.
  max_links: 3

  # How many other labels usually arrive between a score and its own. It slows the tables.
  # Takes a whole number from 0 to 1000000000000.
  label_delay: 0

  # Simulated annealing: nats of noise in the choice of refinements, cooling with age.
  # Takes a number from 0 to 1000.
  temperature: 0

  # What a missed anomaly costs, in false alarms. It weights the search's loss.
  # Takes a number from 0.001 to 1000.
  miss_cost: 1

  # A file with an expert's starting program.
  # Takes a path, or nothing.
  start: ''

  # A file of mode declarations that restrict the search.
  # Takes a path, or nothing.
  modes: ''

  # Seeds the learner's random choices.
  # Takes a whole number from 0 to 9007199254740992.
  seed: 1

knowledge:
  # A file of facts for the knowledge base.
  # Takes a path, or nothing.
  facts: ''

  # Fields that the learner must never use; a+b forbids using both.
  # Takes a list of names.
  forbidden: ''

  # Fields that a ready program must use.
  # Takes a list of names.
  required: ''

  # Fields, or field=value, that must not turn out to lower the score.
  # Takes a list of names.
  raises: ''

  # Fields, or field=value, that must not turn out to raise it.
  # Takes a list of names.
  lowers: ''

alarms:
  # The share of normal situations that may raise an alarm.
  # Takes a number above 0 and at most 1.
  max_false_rate: 0.1

  # The share of anomalies that may pass without one.
  # Takes a number above 0 and at most 1.
  max_missed_rate: 0.1

  # The share of all situations that may raise an alarm. It overrides the missed rate.
  # Takes a number above 0 and at most 1.
  budget: 1

  # The share of quiet situations to mark, at random, for inspection.
  # Takes a number from 0 to 1.
  audit_share: 0

  # Seeds that choice. With 0, the seed is a secret of the database.
  # Takes a whole number from 0 to 9007199254740992.
  audit_seed: 0

maintenance:
  # Most labelled examples between two maintenance visits.
  # Takes a whole number from 1 to 1000000000000.
  examples: 1000

  # The time between visits. With examples_per_hour, it replaces examples.
  # Takes a number from 0 to 100000.
  period_hours: 0

  # The top rate of labelled examples.
  # Takes a number from 0 to 10000000000.
  examples_per_hour: 0

  # How many such intervals a structure must outlast to count as stable.
  # Takes a number above 0 and at most 1000000.
  factor: 3

storage:
  # Log entries between checkpoints, and so the most that a restart replays.
  # Takes a whole number from 1 to 1000000000.
  checkpoint_every: 50000

  # Most log entries to keep, or 0 for all. Older labels cannot be corrected.
  # Takes a whole number from 0 to 1e+15.
  keep_entries: 2000000

  # Most decisions to keep, or 0 for all. Older ones cannot be labelled.
  # Takes a whole number from 0 to 1e+15.
  keep_decisions: 1000000

  # Most days to keep entries and decisions, or 0 for no limit.
  # Takes a number from 0 to 100000.
  keep_days: 0

  # The size at which the oldest entries and decisions make room, or 0 for no limit.
  # Takes a whole number from 0 to 1000000000.
  keep_megabytes: 0

  # Most structures, models and reports to keep for each detector, or 0 for all.
  # Takes a whole number from 0 to 1e+15.
  keep_history: 2000

  # Where backups go. With none, it is "backups" beside the database.
  # Takes a path, or nothing.
  backup_folder: ''

roles:
  # Who may score: users, @groups, or * for all who can open the socket.
  # Takes a list of names.
  score: '*'

  # Who may learn, label, assert and retract.
  # Takes a list of names.
  label: ''

  # Who may read programs, reasons, reports, history and events.
  # Takes a list of names.
  read: ''

  # Who may do everything, beside root and the daemon's own user.
  # Takes a list of names.
  admin: ''

http:
  # Where to serve HTTP. Beyond loopback it needs http.tokens.
  # Takes HOST:PORT, or nothing. A change needs a restart.
  listen: ''

  # A file with a line of NAME ROLE[,ROLE]... TOKEN for each HTTP client.
  # Takes a path, or nothing.
  tokens: ''

  # Names that clients may use for this host, beside localhost and its address.
  # Takes a list of names.
  hosts: ''

limits:
  # The longest request, or row of a file.
  # Takes a whole number from 1024 to 268435456.
  line_bytes: 1048576

  # Most clients at once.
  # Takes a whole number from 1 to 65536.
  connections: 256

  # Most lasting facts that assert may bring a detector to.
  # Takes a whole number from 1 to 1000000000.
  facts: 5000000

  # Most steps of proof for one situation or query.
  # Takes a whole number from 100 to 10000000000.
  grounding_steps: 2000000

  # Most table cells that exact inference may compute for one.
  # Takes a whole number from 100 to 10000000000.
  inference_cells: 16000000
