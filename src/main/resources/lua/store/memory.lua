-- How many bytes may still be added. A fifth of maxmemory stays free, for draining needs some too.
local function freeMemory()
  local info = redis.call('INFO', 'memory')
  local max = tonumber(info:match('\nmaxmemory:(%d+)'))
  return max == 0 and math.huge or max * 0.8 - info:match('used_memory:(%d+)')
end
