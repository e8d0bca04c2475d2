-- Prints wrk's totals for runWrk().
function done(summary)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format('result {"requests":%d,"bytes":%d,"seconds":%f,"failures":%d}',
    summary.requests, summary.bytes, summary.duration / 1e6, failures))
end
