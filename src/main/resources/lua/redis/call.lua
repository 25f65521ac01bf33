-- The start of every script: its arguments and its clock.
-- KEYS[1] is the partition's key prefix. ARGV[1] is waybill.retention in milliseconds.

local prefix, retention = KEYS[1], ARGV[1]
local nextArgument = 2

-- Takes the next n arguments.
local function take(n)
  nextArgument = nextArgument + n
  return unpack(ARGV, nextArgument - n, nextArgument - 1)
end

local gathered, byKey = {}, {}

-- Adds to a command that is sent once, after the last item. A command costs more than its arguments do.
local function gather(command, key, first, second)
  local call = byKey[key or command]
  if not call or call[1] ~= command then
    call = gathered[command .. (key or '')] or { command, key }
    gathered[command .. (key or '')], byKey[key or command] = call, call
  end
  call[#call + 1] = first
  call[#call + 1] = second
end

local function sendGathered()
  for _, call in pairs(gathered) do
    redis.call(unpack(call))
  end
  gathered, byKey = {}, {}
end

-- Calls move with each further n arguments, and returns its results in order. An item that fails, as on a record that
-- someone has damaged, gets {'!', why}, and the others are finished all the same.
local function forEachItem(n, move)
  local results = {}
  while nextArgument <= #ARGV do
    local ok, result = pcall(move, take(n))
    if not ok then
      result = { '!', type(result) == 'table' and result.err or tostring(result) }
    end
    results[#results + 1] = result
  end
  sendGathered()
  return results
end

-- Redis's clock in milliseconds. All instances share it, whatever their own clocks say.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local nowText = string.format('%d', now) -- Lua is slow to turn a number into text
