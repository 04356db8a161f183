socket: a.sock
learner:
  alpha: 0.01 # a comment
  Admission: GREEDY
  start: 'it''s.blp'
alarms.budget: .5
limits:
http: {listen: "localhost:1"}
