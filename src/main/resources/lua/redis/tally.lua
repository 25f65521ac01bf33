-- Counts events in steps of ten seconds, over all instances. They are kept for an hour.

local tallies = {}

local function tally(event)
  tallies[event] = (tallies[event] or 0) + 1
end

-- Stores what this call has counted, and passes its results on.
local function withTallies(results)
  local hour = keys.tally(math.floor(now / 3600000))
  for event, count in pairs(tallies) do
    if redis.call('HINCRBY', hour, math.floor(now / 10000) .. ' ' .. event, count) == count then
      redis.call('PEXPIRE', hour, 3600000 + 10000)
    end
  end
  return results
end
