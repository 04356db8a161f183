maintenance: {period_hours: 1e5, examples_per_hour: 1e10}
