-- Whether an entry of a list is within a caller's limits. The class Scope has the same rule for single things.

local function setOf(names)
  local set = {}
  for _, name in ipairs(names) do
    set[name] = true
  end
  return set
end

-- Takes a stored Scope, and gives a function of a kind of hash and its name.
local function scopeFrom(stored)
  local scope = cjson.decode(stored)
  local exchanges, queues = setOf(scope.exchanges), setOf(scope.queues)
  return function(kind, name)
    local exchange, onlyQueue, queue, jobScope =
      unpack(redis.call('HMGET', keys[kind](name), 'exchange', 'onlyQueue', 'queue', 'scope'))
    if kind == 'replay' then
      return jobScope == stored
    elseif kind == 'letter' or (kind == 'block' and queue ~= '') then
      return queues[queue]
    elseif kind == 'record' and onlyQueue then
      return queues[onlyQueue]
    end
    return exchanges[exchange]
  end
end
