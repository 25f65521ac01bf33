-- pending | parked -> confirmed. It needs no lease: however late the confirm, a queue has the message.
-- Item:   id, stamp
-- Result: milliseconds since it was accepted or became due, or -1 when nothing changed

-- include: store/tally
-- include: store/record
-- include: outbox/states

local freed = 0
local results = forEachItem(2, function(id, stamp)
  local record = keys.record(id)
  local stored, state, since, attempts, events, open =
    unpack(redis.call('HMGET', record, 'stamp', 'state', 'since', 'attempts', 'events', 'open'))
  if stored ~= stamp or (state ~= 'pending' and state ~= 'parked') then
    return -1
  end
  attempts = (attempts or 0) + 1
  freed = freed + redis.call('STRLEN', keys.message(id))
  gather('DEL', nil, keys.message(id))
  gather('ZREM', keys[state], position(since, id))
  gather('ZREM', keys.due, id)
  redis.call('HDEL', record, 'since', 'owner', 'next')
  redis.call('HSET', record, 'state', 'confirmed', 'attempts', string.format('%d', attempts),
    eventFields(record, events, event('confirmed', attempts)))
  if not open then
    redis.call('PEXPIRE', record, retention)
  end
  tally('confirmed')
  return math.max(0, now - since)
end)

countBytes(0 - freed)
return withTallies(results)
