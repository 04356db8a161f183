mqtt: {broker: '[::1]:1883', tls: false}
feeds:
  Gate: {topic: yard/+/events, id: ref, entity: [truck], time-format: '%s'}
  past: {topic: '#', op: learn, label: result.bad, negative: ok}
