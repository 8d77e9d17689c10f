-- For wrk: reads random customers, and ends with one line of JSON. Its argument is the number of customers.
local requests = {}

function init(args)
  for i = 1, tonumber(args[1]) do
    requests[i] = wrk.format("GET", string.format("/v1/customers/c%08d/metadata", i))
  end
end

function request()
  return requests[math.random(#requests)]
end

function done(run)
  local e = run.errors
  io.write(string.format('{"requests":%d,"bytes":%d,"micros":%d,"errors":%d}\n',
    run.requests, run.bytes, run.duration, e.connect + e.read + e.write + e.status + e.timeout))
end
