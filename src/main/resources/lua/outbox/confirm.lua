-- pending | parked -> confirmed. It needs no lease: however late the confirm, a queue has the message.
-- Arguments: the most bytes of confirmed messages to keep
-- Item:   id, stamp, the number of the latest rebuild (an exchange declared anew) when it was leased
-- Result: milliseconds since it was accepted or became due | -1 when nothing changed | -2 when its
--         exchange was being declared anew and may have lacked bindings, so that it must be sent again

-- include: redis/tally
-- include: redis/record
-- include: redis/kept
-- include: outbox/states
-- include: order/send-line

local rebuilt = {} -- by exchange: the number of its latest rebuild, or infinity while one is under way
local function latestRebuild(exchange)
  rebuilt[exchange] = rebuilt[exchange] or tonumber(redis.call('HGET', keys.meta, 'rebuilt:' .. exchange) or 0) or math.huge
  return rebuilt[exchange]
end

-- Moves a message that has just been confirmed among those that are kept, and says whether there was room.
local function keep(id, length, maxBytes)
  local size = length + KEPT_OVERHEAD
  if length == 0 or size > maxBytes then
    return false
  end
  local over = (redis.call('HGET', keys.meta, 'keptBytes') or 0) + size - maxBytes
  if dropKept(over) < over then
    return false
  end
  redis.call('RENAME', keys.message(id), keys.keptMessage(position(nowText, id)))
  redis.call('ZADD', keys.confirmed, 0, position(nowText, id))
  redis.call('HINCRBY', keys.meta, 'keptBytes', size)
  redis.call('HSET', keys.record(id), 'kept', nowText)
  return true
end

local maxKept, freed = tonumber((take(1))), 0
local results = forEachItem(3, function(id, stamp, rebuildsAtLease)
  local record = keys.record(id)
  local stored, state, since, attempts, events, open, exchange, awaited, line = unpack(redis.call(
    'HMGET', record, 'stamp', 'state', 'since', 'attempts', 'events', 'open', 'exchange', 'awaited', 'line'))
  if stored ~= stamp or (state ~= 'pending' and state ~= 'parked') then
    return -1
  elseif latestRebuild(exchange) > tonumber(rebuildsAtLease) then
    return -2
  end
  attempts = (attempts or 0) + 1
  local length = redis.call('STRLEN', keys.message(id))
  freed = freed + length
  if not keep(id, length, maxKept) then
    gather('DEL', nil, keys.message(id))
  end
  gather('ZREM', keys[state], position(since, id))
  gather('ZREM', keys.due, id)
  redis.call('HDEL', record, 'since', 'owner', 'next', 'held')
  redis.call('HSET', record, 'state', 'confirmed', 'attempts', string.format('%d', attempts),
    eventFields(record, events, event('confirmed', attempts)))
  if line then
    leaveSendLine(line, id)
  end
  if not open then
    expire(record, awaited, line)
  end
  tally('confirmed')
  return math.max(0, now - since)
end)

countBytes(0 - freed)
return withTallies(results)
