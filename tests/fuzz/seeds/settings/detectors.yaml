detectors:
  Fraud:
    learner:
      seed: 7
    knowledge.raises: [a, b=c]
  theft:
maintenance: {period_hours: 2, examples_per_hour: 1.5}
