-- For wrk. The arguments are a body with "ID" in it, the first id, and optionally what each reply must hold.
local before, after, id, thread
wrong = 0

function setup(only) thread = only end

function init(args)
  -- Ids keep their width, so the head is made once.
  id = tonumber(args[2]) * 100
  local digits = string.format("%.0f", id)
  local text = wrk.format("POST", nil, nil, (args[1]:gsub('"ID"', digits)))
  before, after = text:match("^(.*)" .. digits .. "(.*)$")
  if not args[3] then response = nil end
  expected = args[3]
end

function request()
  id = id + 1
  return before .. string.format("%.0f", id) .. after
end

function response(_, _, body)
  if not body:find(expected, 1, true) then wrong = wrong + 1 end
end

function done(summary, latency)
  local failed = thread:get("wrong")
  for _, count in pairs(summary.errors) do failed = failed + count end
  print(string.format('{"calls":%d,"seconds":%f,"p99Ms":%f,"failed":%d}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1000, failed))
end
