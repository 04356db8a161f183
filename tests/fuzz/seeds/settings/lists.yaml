---
detectors: [a, b]
detectors.b.serve: latest
roles:
  read:
    - ann
    - '@ops'
knowledge.forbidden: |
  a+b
  c
