extends:
  - recommended-strict
rules:
  info-license: off
  # The WebSocket route succeeds with 101.
  operation-2xx-response: off
  no-invalid-schema-examples: error
  no-invalid-parameter-examples: error
